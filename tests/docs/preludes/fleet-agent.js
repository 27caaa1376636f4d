// The folder, database and arguments of `node agent.mjs acme chat-1 20`.

import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../../packaging/places.js';

// A script is run with an empty environment, and PostgreSQL's programs are looked for on import.
process.env.PATH = '/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin';
const { emptyDatabase, FILES } = await import('../fleet-guide.js');

const folder = mkdtempSync(join(tmpdir(), 'toolgate-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
process.chdir(folder);
writeFileSync('policy.yaml', FILES['policy.yaml']);
mkdirSync('node_modules');
symlinkSync(root, 'node_modules/toolgate');

process.env.TOOLGATE_STORE = await emptyDatabase();
process.argv = [process.execPath, 'agent.mjs', 'acme', 'chat-1', '20'];
