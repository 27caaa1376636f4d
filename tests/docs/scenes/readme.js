// The README, and recorded runs.

import { DEPLOY, gated } from '../props.js';

export default [
  {
    page: 'README.md',
    has: 'loadPolicy',
    prints: 'ran cargo test 2>&1 | tail\nThis call did not run. ...',
  },
  {
    page: 'README.md',
    has: 'my-agent-log.jsonl',
    prepare(box) {
      gated(box);
      box.write({ 'work/my-agent-log.jsonl': DEPLOY });
    },
  },
  {
    page: 'docs/traces.md',
    has: 'TraceReader',
    input: DEPLOY,
    prints: '1 deploy prod ask\n1 calls\n',
  },
];
