name: cautious
description: Reading in the workspace runs. Everything else asks.
approval:
  risk_threshold: medium
guards:
  require_approval_for_apply: true
