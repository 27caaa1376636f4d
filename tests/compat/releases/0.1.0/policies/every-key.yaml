# Every key and every named value that the release takes, with tests of what they mean.
version: 1
name: acme/every-key
description: It uses each key once.
extends: base.yaml
use: [git-history, destructive]
workspaces: [../shared]
trust_annotations: [crm]
prices:
  big-*: { input: 3, output: 15, cached: 0.3 }

tools:
  bash: { runs: command, cwd: workdir }
  powershell: { runs: command, dialect: powershell }
  grep: { reads: path?, recursive: true }
  copy: { reads: [from], writes: [to] }
  web: { fetches: url }
  patch: { patches: diff }
  editor: [{ when: { command: { eq: view } }, reads: path }, { writes: path }]
  crm/get_*: { risk: low, is_write: false }
  check: { risk: low }
  search: { risk: low, cost: 0.25 }
  refund: { risk: low }
  sign: { risk: low, requires_approval: true }
  edit: { risk: medium }
  deploy: { risk: high }
  wipe: { risk: critical }

programs:
  acme:
    flags: { plain: '-v --verbose, --region=, --pair==, --color?, -NUM' }
    commands:
      lint: { kind: transparent, flags: { write: -o --output=, recursive: -r }, operands: [read] }
      deploy: { aliases: ship, flags: { plain: '-f --force, -y, -F' }, shorthands: { -F: -f -y } }
      get: { synonyms: pod pods po }
      rollout: { means: deploy }
  acme-a: { kind: program, style: gnu, otherwise: input, prints: unknown, recursive: true, builtin: false }
  acme-b: { kind: runner, style: leading, otherwise: here, prints: input, operands: [plain, text, write, edit, delete] }
  acme-c: { kind: interpreter, style: words, otherwise: here_if_recursive, prints: lines, operands: [script] }
  acme-d: { kind: critical, style: none, otherwise: here_unless_fed, prints: number }
  acme-e: { operands: [command], hides_status: true, repeats: true, elsewhere: true }
  acme-f: { reader: sed, prints: paths, operands: [line] }
  acme-g:
    flags: { mention: -a=, fetch: -b=, host: -c=, remote: -d=, revision: -e=, data: -f=, names: -g=, selects: -h=,
      cd: -i=, run: -j=, code: -k=, module: -l=, unsafe: -m, in_place: -n, query: -o, first: -p=, filter: -q, lists: -s }

marks:
  untrusted: { set_by: fetch(*) }
  tested:
    set_by: [run(cargo test *)]
    cleared_by: { match: write(src/**), unless: write(src/notes.md), when: { draft: { exists: false } } }

allow:
  - run(cargo test *)
  - { match: ['write(src/**)', 'fetch(*.example.com)'], unless: write(src/main.rs) }
ask:
  - { match: tool(refund), after: untrusted, approver: manager, reason: A page may have asked for this. }
deny:
  - run(acme deploy --force)
  - read(keys/**)
  - { match: run(git push), unless_after: tested }
  - { match: tool(check), when: { a: { gt: 1, lt: 3 }, b: { gte: 2, lte: 2 }, c: { in: [x, y] }, d.e: { glob: 'x*' } } }
  - { match: tool(check), when: { f: { matches: '^a+$' }, g: { not: { eq: 1 } }, h: { any: { eq: 1 } }, i: { all: { eq: 1 } } } }
  - { match: tool(edit), when: { owner: { eq: $user }, $facts.locked: { eq: true } } }

limits:
  - { match: tool(refund), when: { amount: { gt: 0 } }, sum: amount, max: 500, then: deny, reason: That is enough. }
  - { match: [tool(search)], unless: tool(crm/search), max: 1, per: 1m, then: ask }

approval:
  auto_approve: false
  risk_threshold: medium
  timeout: 1h30m
  tool_overrides: { always: true, never: false }
guards:
  tool_denylist: [listed]
  tool_allowlist: ['*', '*/*']
  max_tool_calls_per_step: 40
  max_total_cost: 5
  max_total_tokens: 100000
  require_approval_for_writes: false
  require_approval_for_apply: true
safeguards:
  repeat_call_limit: 3
  cycle_limit: 5
  stall_limit: null
  max_children: 2
  max_depth_below: 3
  max_agents: 4
  max_duration: 7d
  per_turn_input_max: 9000
  polling: [{ match: tool(check), when: { job: { exists: true } }, for: 20m }]
explanation: { required: false, reminder: Explain. }

tests:
  - { name: extends, tool: inherited, expect: deny, code: deny_rule }
  - { name: use, tool: grep, args: { path: .env }, expect: deny }
  - { name: workspaces, tool: grep, args: { path: /shared/a.txt }, expect: allow }
  - { name: cwd, tool: bash, args: { command: cat a, workdir: keys }, expect: deny }
  - { name: dialect, tool: powershell, args: { command: ls }, expect: ask }
  - { name: recursive, tool: grep, expect: deny }
  - { name: reads and writes, tool: copy, args: { from: a, to: src/b }, expect: allow, code: allow_rule }
  - { name: unless, tool: copy, args: { from: a, to: src/main.rs }, expect: ask }
  - { name: fetches, tool: web, args: { url: 'https://docs.example.com/' }, expect: allow }
  - { name: patches, tool: patch, args: { diff: "*** Begin Patch\n*** Add File: src/a.rs\n+a\n*** End Patch" }, expect: allow }
  - { name: first description, tool: editor, args: { command: view, path: a }, expect: allow }
  - { name: second description, tool: editor, args: { command: create, path: a }, expect: ask }
  - { name: server, server: crm, tool: get_customer, expect: allow }
  - { name: requires_approval, tool: sign, expect: ask, code: requires_approval }
  - { name: a reader, tool: bash, args: { command: acme lint -r src }, expect: allow }
  - { name: spellings, tool: bash, args: { command: acme --region eu ship -F }, expect: deny }
  - { name: means, tool: bash, args: { command: acme rollout -f }, expect: deny }
  - { name: orderings, tool: check, args: { a: 2, b: 2, c: x, d: { e: xy } }, expect: deny }
  - { name: orderings that fail, tool: check, args: { a: 3, b: 2, c: x, d: { e: xy }, g: 1 }, expect: allow }
  - { name: lists, tool: check, args: { f: aa, g: 2, h: [0, 1], i: [1, 1] }, expect: deny }
  - { name: vars and facts, context: { vars: { user: u1 } }, tool: edit, args: { owner: u1 }, facts: { locked: true }, expect: deny }
  - { name: true override, tool: always, expect: { decision: allow, code: tool_override } }
  - { name: false override, tool: never, expect: { decision: [deny, stop] } }
  - { name: denylist, tool: listed, expect: ask, code: denylist }
  - name: trust_annotations
    steps: [{ send: { event: call, id: a, server: crm, tool: list, annotations: { read_only: true } }, expect: allow }]
  - name: prices
    steps:
      - send: { event: response, model: big-1, usage: { input_tokens: 2000, cached_tokens: 1000, output_tokens: 1000 } }
      - { send: { event: exit }, expect: { totals: { calls: 0, turns: 1, tokens: 3000, cost: 0.0183 } } }
  - name: after
    steps:
      - { send: { event: call, id: a, tool: web, args: { url: 'https://a.example.com' } }, expect: allow }
      - { send: { event: call, id: b, tool: refund, args: { amount: 1 } }, expect: { code: ask_rule, role: manager } }
  - name: unless_after
    steps:
      - { send: { event: call, id: a, tool: bash, args: { command: git push } }, expect: deny }
      - { send: { event: call, id: b, tool: bash, args: { command: cargo test } }, expect: allow }
      - send: { event: result, id: b }
      - { send: { event: call, id: c, tool: bash, args: { command: git push } }, expect: ask }
      - { send: { event: call, id: d, tool: copy, args: { from: a, to: src/b } }, expect: allow }
      - { send: { event: call, id: e, tool: bash, args: { command: git push } }, expect: deny }
  - name: sum
    steps:
      - { send: { event: call, id: a, tool: refund, args: { amount: 400 } }, expect: allow }
      - { send: { event: call, id: b, tool: refund, args: { amount: 101 } }, expect: { decision: deny, code: usage_limit } }
  - name: per
    steps:
      - { send: { event: call, id: a, tool: search, at: 1000 }, expect: allow }
      - { send: { event: call, id: b, tool: search, at: 2000 }, expect: { decision: ask, code: usage_limit } }
      - { send: { event: call, id: c, tool: search, at: 90000 }, expect: allow }
  - name: polling
    steps:
      - send: { event: call, id: a, tool: check, args: { job: 1, a: 0, g: 1 }, at: 1000 }
      - send: { event: call, id: b, tool: check, args: { job: 1, a: 0, g: 1 } }
      - send: { event: call, id: c, tool: check, args: { job: 1, a: 0, g: 1 } }
      - { send: { event: call, id: d, tool: check, args: { job: 1, a: 0, g: 1 } }, expect: allow }
