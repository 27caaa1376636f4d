import { init } from 'toolgate/slim';
import address from 'toolgate/toolgate.wasm?url';

let compiled: WebAssembly.Module | undefined;

/** Compiles the package's module once. Workers are handed the result. */
export async function startEngine(): Promise<WebAssembly.Module> {
  if (!compiled) {
    // Streaming would need `application/wasm`, which not every static host sends.
    const response = await fetch(address);
    if (!response.ok) throw new Error(`toolgate.wasm could not be loaded (${response.status}).`);
    compiled = await WebAssembly.compile(await response.arrayBuffer());
    init(compiled);
  }
  return compiled;
}
