// Runs this folder's tests on a Node that the frameworks support.

import { spawnSync } from 'node:child_process';
import { frameworksNode } from './node.js';

const { path, skip } = frameworksNode();
if (skip) console.error(`The frameworks need Node 22 or later, and were NOT tested: ${skip}`);
else {
  const args = ['--test', '--test-reporter=dot', '*.test.js'];
  process.exitCode =
    spawnSync(path, args, { cwd: import.meta.dirname, stdio: 'inherit' }).status ?? 1;
}
