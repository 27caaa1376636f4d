name: auto
description: Everything runs but what is critical.
approval:
  risk_threshold: critical
guards:
  require_approval_for_apply: true
