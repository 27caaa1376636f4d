// Finding out why a call was held, and each cure.

import { appendFileSync } from 'node:fs';
import { waiting } from '../props.js';

const page = 'docs/why-did-it-ask.md';
const init = (box) => box.toolgate('init', '--hook', 'claude');

/** The block is a cure: `command` asks for `cause` before it, and is allowed after it. */
function cure({ has, command, cause, prepare }) {
  const explain = `toolgate explain '${command}'`;
  return {
    page,
    has,
    prepare(box, script) {
      init(box);
      prepare?.(box);
      return [explain, script, explain].join('\n');
    },
    prints: `...\nask: ...${cause}...\nallow: ...`,
  };
}

export default [
  ...['toolgate log', 'toolgate explain'].map((has) => ({
    page,
    has,
    prepare(box) {
      init(box);
      waiting(box, 'acme status', 'claude');
      waiting(box, 'vercel --prod', 'claude');
    },
  })),
  cure({ has: 'run(acme status *)', command: 'acme status', cause: 'is not known' }),
  cure({ has: 'does(share)', command: 'git push', cause: 'shows work to others' }),
  cure({ has: 'read(~/notes/**)', command: 'cat ~/notes/a.md', cause: 'outside the workspace' }),
  cure({
    has: 'write(.github/workflows/**)',
    command: 'touch .github/workflows/ci.yml',
    cause: 'can change what gets run',
  }),
  cure({ has: '--except', command: 'vercel --prod', cause: 'rule: does(deploy)' }),
  cure({
    has: 'toolgate trust',
    command: 'npm test',
    cause: 'has changed since it was trusted',
    prepare: (box) => appendFileSync(box.path('work/toolgate.yaml'), 'allow: [does(share)]\n'),
  }),
];
