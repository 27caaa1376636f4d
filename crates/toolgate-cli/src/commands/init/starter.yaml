# What agents may do here. After a change, run `toolgate test` and `toolgate check` on this file.
version: 1

# Reading and writing in the workspace and fetching are fine, and anything riskier asks.
# A hook leaves that question to the agent's own prompt, unless it runs with --only-gate.
extends: trusted

# `toolgate profiles NAME` prints a set. Each hook adds its own agent's tools;
# those of Claude Code are named here for the tests below.
use: [claude-code, secrets, git-history, destructive]

# The strictest rule wins, whatever the order.
allow:
  - run(git add *)
  - run(git commit *)

ask:
  - match: run(git push)
    reason: Pushing shares the work.

deny:
  - match: ["run({npm,cargo} publish)"]
    reason: Releases are made by a person.

tests:
  - { tool: Bash, args: { command: git log --oneline | head }, expect: allow }
  - { tool: Edit, args: { file_path: src/main.rs }, expect: allow }
  - { tool: Bash, args: { command: git commit -m Done && git push }, expect: ask }
  - { tool: Bash, args: { command: git push -f origin main }, expect: deny }
  - { tool: Bash, args: { command: npm publish --access public }, expect: deny }
  - { tool: Read, args: { file_path: .env }, expect: deny }
