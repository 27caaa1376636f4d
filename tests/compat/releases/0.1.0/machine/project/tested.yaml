tools: { bash: { runs: command }, search: { risk: low } }
deny: [run(make), { match: tool(refund), when: { user: { eq: $user }, $facts.late: { eq: true } } }]
tests: [{ name: no make, tool: bash, args: { command: make }, expect: deny }]
