extends: full-auto
tools: { save: { writes: path } }
limits: [{ match: write(**), unless: write(tmp/**), max: 3 }]
