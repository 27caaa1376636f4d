// Node reads the module from beside this file, which is the quickest way to start.

import { readFileSync } from 'node:fs';
import { provide } from '../module.js';

provide(() => readFileSync(new URL('./toolgate.wasm', import.meta.url)));

export * from '../index.js';
