name: full-auto
description: Everything runs. Only the safeguards hold.
approval:
  auto_approve: true
  # In force only where another layer switches auto_approve off.
  risk_threshold: critical
