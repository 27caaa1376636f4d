name: examples/support-desk
description: A support agent that many shops share

tools:
  lookup: { risk: low }
  refund: { risk: low } # the rules below bound it

# Every ask goes to a manager, so a customer can approve nothing.
approval: { default_role: manager, unresolved: deny, timeout: 1h }

ask:
  - { id: large-refunds, match: tool(refund), when: { amount: { gt: 100 } }, reason: Refunds over 100 need a manager. }
deny:
  - { id: own-orders, match: tool(*), when: { $facts.own: { eq: false } }, reason: The order is not this customer's. }
  - { id: no-cards, match: tool(*), when: { "**": { holds: card_number } }, reason: Card numbers stay out of our records. }

limits:
  - { id: daily-refunds, match: tool(refund), sum: amount, max: 500, per: day, by: $customer }
budgets:
  - { id: monthly-budget, by: $tenant, cost: $monthly_budget, per: month }
prices:
  mock: { input: 3, output: 15 } # for a million tokens

audit:
  redact: [{ "**": { holds: card_number } }]
