import { init } from 'toolgate/slim';
import address from 'toolgate/toolgate.wasm?url';

let compiled: WebAssembly.Module | undefined;

/** Compiles the package's module once. Workers are handed the result. */
export async function startEngine(): Promise<WebAssembly.Module> {
  if (!compiled) {
    if (!('WebAssembly' in globalThis)) throw new Error('This browser has WebAssembly turned off.');
    // Streaming would need `application/wasm`, which not every static host sends.
    compiled = await WebAssembly.compile(await download()).catch((cause) => {
      throw new Error('toolgate.wasm is damaged, or this browser cannot run it.', { cause });
    });
    init(compiled);
  }
  return compiled;
}

async function download(): Promise<ArrayBuffer> {
  const failed = (cause: unknown): never => {
    throw new Error('toolgate.wasm could not be fetched. Check your connection.', { cause });
  };
  const response = await fetch(address).catch(failed);
  if (!response.ok) throw new Error(`toolgate.wasm could not be fetched (${response.status}).`);
  return response.arrayBuffer().catch(failed);
}
