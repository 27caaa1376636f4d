name: manual
description: Every call asks.
approval:
  risk_threshold: low
guards:
  require_approval_for_apply: true
