// Records what a release gives: `node tests/compat/record.js VERSION COMMAND NPM_PACKAGE`.
// docs/releasing.md has the whole procedure.

import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as areas from './areas.js';
import { loadBuild } from './support/build.js';
import { RELEASES, writeRecorded } from './support/recorded.js';

const [version, command, npm] = process.argv.slice(2);
const release = RELEASES[version];
if (!release || !npm) {
  console.error(
    'Usage: record.js VERSION COMMAND NPM_PACKAGE, where releases/VERSION holds the inputs.',
  );
  process.exit(2);
}
if (existsSync(join(release, 'recorded'))) {
  console.error(`Release ${version} is already recorded, and a record does not change.`);
  process.exit(2);
}

const build = await loadBuild(resolve(command), resolve(npm));
mkdirSync(join(release, 'recorded'));
for (const [name, { make, observe }] of Object.entries(areas)) {
  await make?.(build, release);
  writeRecorded(release, name, await observe(build, release));
}
