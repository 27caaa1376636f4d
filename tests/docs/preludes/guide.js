// The guide's scripts are one program. This sets up its reader's folder, and quietly runs the blocks
// that come before the one under test, whose names then become globals.

import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mock } from 'node:test';
import { pathToFileURL } from 'node:url';
import { root } from '../../packaging/places.js';
import { blocks } from '../manual.js';

const textsOf = (kind) =>
  blocks
    .filter((block) => block.page === 'docs/guides/building-an-agent.md' && block.kind === kind)
    .map((block) => block.text);

const scripts = textsOf('js');
const underTest = process.execArgv.at(-1);
const earlier = scripts.slice(0, scripts.indexOf(underTest)).join('');
const names = earlier.match(/(?<=^const |^async function )\w+/gm) ?? [];

const folder = mkdtempSync(join(tmpdir(), 'toolgate-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
process.chdir(folder);
mkdirSync('node_modules');
symlinkSync(root, 'node_modules/toolgate');
writeFileSync('policy.yaml', textsOf('yaml')[0]);
writeFileSync('earlier.mjs', `${earlier}export { ${names.join(', ')} };`);

const log = mock.method(console, 'log', () => {});
Object.assign(globalThis, await import(pathToFileURL('earlier.mjs')));
log.mock.restore();
