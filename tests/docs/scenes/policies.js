// The policy language.

import { blocks } from '../manual.js';

export default [
  {
    page: 'docs/policy.md',
    has: 'toolgate explain toolgate.yaml',
    prepare(box) {
      const firstPolicy = blocks.find(({ page }) => page === 'docs/policy.md');
      box.write({ 'work/toolgate.yaml': firstPolicy.text });
    },
  },
];
