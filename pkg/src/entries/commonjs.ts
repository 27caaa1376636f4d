// For loaders that cannot require an ES module. Node itself can, and never comes here.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { provide } from '../module.js';

provide(() => readFileSync(join(__dirname, '../../toolgate.wasm')));

export * from '../index.js';
