import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import * as toolgate from 'toolgate';
import { folder } from '../../pkg/test/support.js';
import { job } from './app/job.js';
import { root, run } from './places.js';

test('an install from the last commit builds the module and does the job', async (t) => {
  const project = folder(t, { 'package.json': '{ "type": "module" }' });
  for (const file of ['import.js', 'job.js']) {
    cpSync(join(import.meta.dirname, 'app', file), join(project, file));
  }
  const commit = run(root, 'git', 'rev-parse', 'HEAD');
  run(project, 'npm', 'install', `git+${pathToFileURL(root)}#${commit}`);
  assert.equal(run(project, process.execPath, 'import.js'), await job(toolgate));
});
