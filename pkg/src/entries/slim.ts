import { provide } from '../module.js';

/**
 * Supplies the module, which the package ships as `toolgate/toolgate.wasm`: its bytes, or a
 * `WebAssembly.Module`. Call this before anything else.
 */
export function init(module: ArrayBuffer | Uint8Array | object): void {
  provide(() => module);
}

export * from '../index.js';
