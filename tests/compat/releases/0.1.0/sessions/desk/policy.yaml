extends: trusted
tools:
  bash: { runs: command }
  web: { fetches: url }
  search: { risk: low, cost: 0.1 }
  refund: { risk: medium }
marks:
  untrusted: { set_by: [fetch(*)] }
  tested: { set_by: [run(cargo test)], cleared_by: [write(src/**)] }
allow: [run(cargo test), run(git push)]
ask:
  - { match: tool(refund), after: untrusted, approver: manager }
deny:
  - { match: run(git push), unless_after: tested }
limits:
  - { match: tool(refund), when: { amount: { gt: 0 } }, sum: amount, max: 500, per: 1d }
  - { match: tool(search), max: 3 }
approval: { timeout: 1h }
guards: { max_total_cost: 5 }
