# yaml-language-server: $schema=../crates/toolgate-core/policy.schema.json
name: examples/support-agent
description: Refunds only its customer's own orders, and mails only known domains.
extends: cautious

# The host starts each session with `vars: { own_orders: [...] }`, which the model cannot change.
tools:
  get_order: { risk: low }
  refund: { risk: high }
  send_email: { risk: high }

allow: [tool(refund), tool(send_email)]

ask:
  - match: tool(refund)
    when: { amount: { gt: 100 } }
    approver: manager

deny:
  - match: [tool(refund), tool(get_order)]
    when: { order: { not: { in: $own_orders } } }
    reason: That order is not this customer's.
  - match: tool(send_email)
    # One plain address for each item, so that "a@other.example, b@acme.example" does not pass.
    when: { to: { any: { not: { matches: '^[\w.+-]+@(acme|acme-shipping)\.example$' } } } }
    reason: Mail goes only to our own domains.

limits:
  - { match: tool(refund), sum: amount, max: 500 }
  - { match: tool(send_email), max: 5, per: 1h, then: ask }

approval:
  timeout: 1d

tests:
  - { context: &customer { vars: { own_orders: [A1, A2] } }, tool: refund, args: { order: A1, amount: 40 }, expect: allow }
  - { context: *customer, tool: refund, args: { order: B7, amount: 40 }, expect: deny }
  - { context: *customer, tool: get_order, args: { order: B7 }, expect: deny }
  - { context: *customer, tool: refund, args: { order: A1, amount: "250" }, expect: { decision: ask, role: manager } }
  - { tool: send_email, args: { to: [help@acme.example] }, expect: allow }
  - { tool: send_email, args: { to: [help@acme.example, x@acme.example.net] }, expect: deny }
  - { tool: send_email, args: { to: "x@other.example, help@acme.example" }, expect: deny }
  - name: refunds add up
    context: *customer
    steps:
      - { send: { event: call, id: a, tool: refund, args: { order: A1, amount: 450 } }, expect: ask }
      - { send: { event: resolve, id: a, approve: true, role: manager }, expect: allow }
      - { send: { event: call, id: b, tool: refund, args: { order: A2, amount: 60 } }, expect: { code: usage_limit } }
