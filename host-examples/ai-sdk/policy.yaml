name: examples/shop
description: A support agent that looks up orders and refunds them
extends: cautious

tools:
  lookup: { risk: low }
  refund: { risk: high } # asks whoever is chatting

ask:
  - { match: tool(refund), when: { amount: { gt: 100 } }, approver: manager }
deny:
  - { match: tool(refund), when: { order: { not: { in: $own_orders } } }, reason: That order is someone else's. }

guards:
  max_total_tokens: 50000
