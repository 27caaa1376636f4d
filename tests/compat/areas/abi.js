// The module through its four exports, as docs/abi.md describes them, fed the release's `abi.jsonl`.

import { jsonLines, read } from '../support/build.js';

/**
 * A step is `{ name, send }`, with `to` if it is an event for a session. Text such as `$name` or `$name.key`
 * stands for the reply to an earlier step. With `shape`, only the reply's keys and types count.
 */
export function observe({ wasm }, release) {
  const { exports, call } = instantiate(wasm);
  const [replies, observed] = [{}, {}];
  const resolve = (_, value) => {
    if (typeof value !== 'string' || !value.startsWith('$')) return value;
    return value
      .slice(1)
      .split('.')
      .reduce((part, key) => part?.[key], replies);
  };
  for (const { name, to, send, shape } of jsonLines(read(release, 'abi.jsonl'))) {
    const text = call(to ? replies[to] : 0, JSON.stringify(send, resolve));
    replies[name] = JSON.parse(text);
    const reply = JSON.parse(text, (key, value) => (key === 'answer' ? JSON.parse(value) : value));
    observed[name] = shape ? { shape: reply } : reply;
    if (reply.error) observed[name] = { error: reply.error };
  }
  const parameters = {};
  for (const name of ['toolgate_version', 'toolgate_alloc', 'toolgate_call', 'toolgate_free']) {
    parameters[name] = exports[name].length;
  }
  return { version: exports.toolgate_version(), parameters, ...observed };
}

function instantiate(wasm) {
  const module = new WebAssembly.Module(wasm);
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    imports[from] ??= {};
    imports[from][name] = () => {
      throw new Error(`The ABI reached the import ${name}.`);
    };
  }
  const { exports } = new WebAssembly.Instance(module, imports);
  const call = (target, text) => {
    const input = Buffer.from(text);
    const address = exports.toolgate_alloc(input.length);
    new Uint8Array(exports.memory.buffer).set(input, address);
    const answer = exports.toolgate_call(target, address, input.length);
    const [start, length] = [Number(answer >> 32n), Number(answer & 0xffffffffn)];
    const reply = Buffer.from(exports.memory.buffer, start, length).toString();
    exports.toolgate_free(address, input.length);
    return reply;
  };
  return { exports, call };
}
