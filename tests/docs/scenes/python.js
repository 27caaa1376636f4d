// The Python host.

export default [
  {
    page: 'docs/python.md',
    has: 'with subagent',
    prelude: 'subagent',
    after: `print(research("Why?"), session.send({"event": "exit"})["totals"]["turns"])`,
    prints: 'It came broken. 1\n',
  },
];
