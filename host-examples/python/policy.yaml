name: support
tools:
  look_up: { risk: low }
  refund: { risk: high }
  read_file: { reads: path }
use: [secrets]
extends: cautious

allow:
  - { match: tool(refund), when: { amount: { lte: 20 } } }
limits:
  - { match: tool(refund), sum: amount, max: 100 }
safeguards:
  repeat_call_limit: 3
