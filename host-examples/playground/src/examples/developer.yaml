# Change anything: the verdicts follow as you type.

# Everyday work runs. What is shared or cannot be undone
# asks. Secrets and forced pushes are denied.
extends: developer

tools: # what each of the agent's tools does
  bash: { runs: command }
  read_file: { reads: path }
  write_file: { writes: path }

allow: # runs without asking
  - run(gh pr create *)

deny: # refused, and nobody is asked
  - match: run(npm publish)
    reason: Releases go out from CI.

safeguards: # against an agent that runs away
  max_children: 8
  repeat_call_limit: 4

tests: # run here on every edit, and by `toolgate test`
  - { tool: bash, args: { command: npm test }, expect: allow }
  - { tool: bash, args: { command: git push }, expect: ask }
  - { tool: read_file, args: { path: .env }, expect: deny }
