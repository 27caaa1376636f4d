# A database has a clock of its own, so nothing here expires.
tools:
  web: { fetches: url, risk: low }
  refund: { risk: low }
marks: { untrusted: { set_by: [fetch(*)] } }
allow: [fetch(*)]
ask: [{ match: tool(mail), after: untrusted, approver: manager }]
limits: [{ match: tool(refund), sum: amount, max: 500 }]
