# Uses each part of the format, so that any event has something to meet.
version: 1
name: acme/all
extends: trusted
workspaces: [../lib]
tools:
  bash: { runs: command, cwd: dir }
  read: { reads: path, recursive: true }
  write: [{ when: { mode: { eq: view } }, reads: path }, { writes: path }]
  web: { fetches: url }
  patch: { patches: input }
  search: &cheap { risk: low, cost: 0.1 }
  "crm/get_*": *cheap
  refund: { risk: high, requires_approval: true }
allow: [run(cargo test *), run(python scripts/*.py *), write(src/**), "fetch(https://*.a.example:443/api/**)"]
ask:
  - { match: tool(search), after: untrusted }
  - { match: tool(refund), when: { n: { gt: 2 }, to: { all: { matches: "^[a-z]+@a" } } }, approver: manager }
deny:
  - run(shutdown)
  - { match: read(.env*), unless: [read(.env.example)] }
  - { match: "run(git {push,fetch} --force)", reason: No. }
  - { match: tool(refund), when: { order: { not: { in: $orders } }, $facts.value: { lte: 5 } } }
  - { match: run(git push), unless_after: tested }
  - "write(~/.ssh/**/[a-z]?*)"
marks:
  untrusted: { set_by: [fetch(*)] }
  tested: { set_by: [run(cargo test *)], cleared_by: [write(src/**)] }
limits:
  - { match: tool(refund), sum: n, max: 5 }
  - { match: tool(search), max: 3, per: 1m, then: ask }
prices: { "m*": { input: 3, output: 15 } }
trust_annotations: [crm]
guards: { max_tool_calls_per_step: 8, max_total_cost: 1.5, max_total_tokens: 5000, tool_denylist: [lookup] }
approval: { timeout: 30s, tool_overrides: { drop: false } }
safeguards: { repeat_call_limit: 2, max_duration: 1h, polling: [{ match: tool(status), for: 20s }] }
tests:
  - { tool: bash, args: { command: shutdown }, expect: deny }
