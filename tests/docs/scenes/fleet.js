// Stores, logs and fleets.

import { DEPLOY } from '../props.js';

export default [
  {
    page: 'docs/log.md',
    has: '--verify',
    prepare: (box) => box.write({ 'work/events.jsonl': DEPLOY }),
  },
];
