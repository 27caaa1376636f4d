name: examples/support
description: A support agent that looks up orders and refunds small amounts
extends: cautious

tools:
  look_up: { risk: low }
  refund: { risk: high }

deny:
  - match: tool(refund)
    when: { amount: { gt: 100 } }
    reason: Refunds above 100 go through the billing team.

guards: { max_total_tokens: 200000 }
explanation: { required: true }
