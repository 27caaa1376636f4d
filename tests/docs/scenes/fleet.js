// The guide to running a fleet. Each of its steps goes on from the earlier ones, in PostgreSQL.

import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { root } from '../../packaging/places.js';
import { emptyDatabase, FILES, GUIDE, STEPS } from '../fleet-guide.js';

const TOKEN = /\b[0-9a-f]{12}\b/;

function runEarlierSteps(box, step) {
  const earlier = STEPS.slice(0, STEPS.indexOf(step));
  for (const { text } of earlier) {
    const script = withRealToken(box, text);
    execFileSync('bash', ['--norc', '-euo', 'pipefail', '-c', script], {
      cwd: box.cwd,
      env: box.env,
    });
  }
}

/** A request's token is different in every run. */
function withRealToken(box, script) {
  if (!TOKEN.test(script)) return script;
  const [{ request }] = JSON.parse(box.toolgate('pending', '--json'));
  return script.replace(TOKEN, request);
}

const sceneOf = (step) => ({
  page: GUIDE,
  has: step.text,
  prints: step.output.replaceAll(new RegExp(TOKEN, 'g'), '...'),
  async prepare(box, script) {
    box.env.TOOLGATE_STORE = await emptyDatabase();
    for (const [name, text] of Object.entries(FILES)) box.write({ [`work/${name}`]: text });
    mkdirSync(box.path('work/node_modules'));
    symlinkSync(root, box.path('work/node_modules/toolgate'));
    runEarlierSteps(box, step);
    return withRealToken(box, script);
  },
});

export default [
  {
    page: GUIDE,
    has: 'PostgresStore',
    prelude: 'fleet-agent',
    prints: 'allow below_threshold\nrefunded 20\n',
  },
  ...STEPS.map(sceneOf),
];
