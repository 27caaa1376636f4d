{ "name": "base", "extends": "cautious", "use": "secrets", "deny": ["tool(inherited)"] }
