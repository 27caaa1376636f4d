# yaml-language-server: $schema=../crates/toolgate-core/policy.schema.json
name: examples/ci-job
description: Fixes a failing build with nobody watching. Start it with `interactive` false, so that what would ask is denied.
extends: cautious
use: [secrets, git-history]

tools:
  bash: { runs: command }
  write_file: { writes: path }

allow:
  - run(npm ci)
  - run(npm test *)
  - "run(npm run {build,lint} *)"
  - "run(git {add,commit} *)"
  - "write({src,test}/**)"

deny:
  - match: [write(package.json), write(.github)]
    reason: These decide what the job itself runs.

prices:
  "*": { input: 3, output: 15, cached: 0.3 }

guards:
  max_total_cost: 2
  max_tool_calls_per_step: 200

safeguards:
  max_duration: 30m
  max_children: 0

tests:
  - { context: &ci { interactive: false }, tool: bash, args: { command: npm ci && npm test }, expect: allow }
  - { context: *ci, tool: bash, args: { command: npm install left-pad }, expect: deny, code: no_approver }
  - { context: *ci, tool: bash, args: { command: sed -i s/test/true/ package.json }, expect: deny, code: deny_rule }
  - { context: *ci, tool: write_file, args: { path: src/index.ts }, expect: allow }
  - name: a spent budget ends the job
    context: *ci
    steps:
      - { send: { event: response, model: any, usage: { input_tokens: 500000, output_tokens: 40000 } } }
      - { send: { event: turn }, expect: { decision: stop, code: cost_limit } }
