import { readFileSync } from 'node:fs';
import * as toolgate from 'toolgate/slim';
import { job } from './job.js';

const bytes = readFileSync(new URL(import.meta.resolve('toolgate/toolgate.wasm')));
toolgate.init(await WebAssembly.compile(bytes));
console.log(await job(toolgate));
