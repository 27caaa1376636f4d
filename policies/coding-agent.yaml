# yaml-language-server: $schema=../crates/toolgate-core/policy.schema.json
name: examples/coding-agent
description: Edits and tests freely, and pushes only what has passed the tests since the last edit.
extends: trusted
use: [secrets, git-history, destructive]

tools:
  bash: { runs: command }
  read_file: { reads: path }
  write_file: { writes: path }
  web: { fetches: url }

allow:
  - "run(cargo {build,check,clippy,fmt,test} *)"
  - "run(git {add,commit,switch,fetch} *)"
  - run(git push)

deny:
  - match: run(git push)
    unless_after: tested
    reason: Run `cargo test` first.
  - match: run(cargo publish)
    reason: Releases are made by CI.

marks:
  tested:
    set_by: [run(cargo test *)]
    cleared_by: [write(src/**), write(tests/**)]

guards:
  max_total_cost: 10

tests:
  - { tool: bash, args: { command: "cargo test 2>&1 | tail -n 30" }, expect: allow }
  - { tool: bash, args: { command: "cargo test && ./deploy.sh" }, expect: ask }
  - { tool: bash, args: { command: git -C . push -f }, expect: deny }
  - { tool: bash, args: { command: cd src && cat ../.env }, expect: deny }
  - { tool: write_file, args: { path: src/main.rs }, expect: allow }
  - { tool: write_file, args: { path: .git/hooks/pre-push }, expect: ask }
  - name: an edit after the tests means testing again
    steps:
      - { send: { event: call, id: a, tool: bash, args: { command: git push } }, expect: deny }
      - { send: { event: call, id: b, tool: bash, args: { command: cargo test } }, expect: allow }
      - { send: { event: result, id: b } }
      - { send: { event: call, id: c, tool: bash, args: { command: git push } }, expect: allow }
      - { send: { event: call, id: d, tool: write_file, args: { path: src/lib.rs } }, expect: allow }
      - { send: { event: call, id: e, tool: bash, args: { command: git push } }, expect: deny }
