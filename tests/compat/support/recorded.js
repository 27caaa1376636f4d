// What a release gave, as one `[name, value]` a line in `recorded/AREA.jsonl`.

import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonLines, read } from './build.js';
import { trimmed } from './compare.js';

const FOLDER = join(import.meta.dirname, '../releases');

/** The folder of each release, by its version. */
export const RELEASES = Object.fromEntries(readdirSync(FOLDER).map((it) => [it, join(FOLDER, it)]));

export function readRecorded(release, area) {
  return Object.fromEntries(jsonLines(read(release, `recorded/${area}.jsonl`)));
}

export function writeRecorded(release, area, observed) {
  const lines = Object.entries(trimmed(observed)).map((entry) => `${JSON.stringify(entry)}\n`);
  writeFileSync(join(release, `recorded/${area}.jsonl`), lines.join(''));
}
