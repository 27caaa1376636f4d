# An agent that works alone overnight, within hard bounds.
extends: auto # all but critical calls run unasked
use: [secrets, git-history, destructive] # shipped rules

tools:
  bash: { runs: command }
  read_file: { reads: path }
  write_file: { writes: path }

marks:
  tested:
    set_by: [run(npm test *)]
    cleared_by: [write(src/**)]

deny:
  - match: run(git push)
    unless_after: tested
    reason: Run the tests first.

guards: # the host reports each cost; if not, add `prices`
  max_total_cost: 2.00
safeguards:
  max_duration: 8h

tests:
  - { tool: bash, args: { command: git push }, expect: deny }
  - { tool: bash, args: { command: make }, expect: allow }
