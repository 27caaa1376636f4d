extends: full-auto
safeguards: { repeat_call_limit: 2, cycle_limit: 2, stall_limit: 2, max_duration: 1d, polling: [{ match: tool(status), for: 10s }] }
