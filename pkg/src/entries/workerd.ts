// workerd forbids compiling bytes, and imports a .wasm file as a compiled module instead.

import { provide } from '../module.js';
// @ts-expect-error: the file is beside this one only in the built package.
import compiled from './toolgate.wasm';

provide(() => compiled);

export * from '../index.js';
