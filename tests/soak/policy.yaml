extends: cautious
tools:
  bash: { runs: command }
  search: { risk: low, cost: 0.000001 }
deny: [read(.env)]
ask: [{ match: tool(mail), after: searched }]
marks: { searched: { set_by: [tool(search)] } }
limits: [{ match: tool(search), max: 1000, per: 10s }]
guards: { max_total_cost: 1000 }
