# A support agent that can look up orders and refund them.
extends: cautious

tools:
  get_*: { risk: low }
  refund: { risk: high }

allow:
  - tool(refund)

ask:
  - match: tool(refund)
    when: { amount: { gt: 100 } }
    approver: manager

deny:
  - match: tool(delete_*)
    reason: Only staff delete records.

limits: # over the whole session
  - { match: tool(refund), sum: amount, max: 500 }

guards: # the host reports each cost; if not, add `prices`
  max_total_cost: 2.00

tests:
  - { tool: refund, args: { amount: 20 }, expect: allow }
  - { tool: refund, args: { amount: 101 }, expect: ask }
