// Node reads the module from beside this file, which is the quickest way to start.

import { provide } from '../module.js';

// Importing node:fs would load its streams and promises too.
const { readFileSync } = process.getBuiltinModule('node:fs');
provide(() => readFileSync(new URL('./toolgate.wasm', import.meta.url)));

export * from '../index.js';
