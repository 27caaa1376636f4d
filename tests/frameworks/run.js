// Runs this folder's tests on a Node that the frameworks support.

import { spawnSync } from 'node:child_process';
import { runtime } from '../packaging/places.js';

const isRecent = Number.parseInt(process.versions.node, 10) >= 22;
const { path, skip } = isRecent ? { path: process.execPath } : runtime('node-26', 'nodejs=26');
if (skip) console.error(`The frameworks need Node 22 or later, and were NOT tested: ${skip}`);
else {
  const args = ['--test', '--test-reporter=dot', '*.test.js'];
  process.exitCode =
    spawnSync(path, args, { cwd: import.meta.dirname, stdio: 'inherit' }).status ?? 1;
}
