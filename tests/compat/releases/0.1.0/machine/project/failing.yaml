tests: [{ name: wrong, tool: deploy, expect: allow }]
