allow: [tool(a)]
deny: [tool(a)]
