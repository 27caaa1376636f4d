// The README, and recorded runs.

import { DEPLOY, gated, history } from '../props.js';

export default [
  {
    page: 'README.md',
    has: 'loadPolicy',
    prints: 'ran cargo test 2>&1 | tail\nThis call did not run. ...',
  },
  { page: 'README.md', has: 'toolgate init', prepare: gated },
  ...['README.md', 'docs/guides/coding-agent.md'].map((page) => ({
    page,
    has: 'toolgate replay',
    prepare: history,
  })),
  {
    page: 'docs/traces.md',
    has: 'toolgate replay  ',
    prepare: (box, script) => {
      history(box);
      // The made-up week is long past, and was spent in another folder.
      return script.replace('7d --here', '2026-03-05');
    },
    prints: '5 sessions of Claude Code...2 sessions of Claude Code...',
  },
  {
    page: 'docs/traces.md',
    has: '--against',
    prepare(box, script) {
      history(box);
      box.write({ 'work/stricter.yaml': 'extends: developer\ndeny: [does(deploy)]' });
      return `! ${script}`; // A change is a finding.
    },
  },
  { page: 'docs/traces.md', has: 'toolgate suggest', prepare: history },
  {
    page: 'docs/traces.md',
    has: 'TraceReader',
    input: DEPLOY,
    prints: '1 deploy prod ask\n1 calls\n',
  },
];
