name: trusted
description: Reading and writing in the workspace and fetching run. Everything else asks.
approval:
  risk_threshold: high
guards:
  require_approval_for_apply: true
