# The policy under which the snapshot and the log beside it were written. None of the three ever changes.
extends: trusted
tools:
  bash: { runs: command }
  web: { fetches: url }
  search: { risk: low, cost: 0.1 }
  refund: { risk: medium }
marks:
  untrusted: { set_by: [fetch(*)] }
ask:
  - { match: tool(refund), after: untrusted, approver: manager }
limits:
  - { match: tool(refund), when: { amount: { gt: 0 } }, sum: amount, max: 500, per: 1d }
guards: { max_total_cost: 5 }
