# Change anything: the verdicts follow as you type.
extends: cautious # reading in the workspace is free

tools: # what each of the agent's tools does
  bash: { runs: command }
  read_file: { reads: path }
  write_file: { writes: path }

allow: # runs without asking
  - run(npm test *)
  - write(src/**)

ask: # a person decides
  - run(git push)

deny: # refused, and nobody is asked
  - match: run(git push --force)
    reason: Open a pull request instead.
  - read(.env*)

guards: # the host reports each cost; if not, add `prices`
  max_total_cost: 2.00
safeguards:
  max_children: 8
  repeat_call_limit: 4

tests:
  - { tool: bash, args: { command: ls }, expect: allow }
  - { tool: read_file, args: { path: .env }, expect: deny }
