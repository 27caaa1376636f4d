import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { report } from '../timing.js';

const modules = {
  toolgate: '../node_modules/toolgate/pkg/dist/toolgate.wasm',
  'cedar-wasm': '../node_modules/@cedar-policy/cedar-wasm/nodejs/cedar_wasm_bg.wasm',
  'opa-wasm, one compiled policy': '../../../target/bench/policy.wasm',
};
const sizes = Object.entries(modules).flatMap(([name, path]) => {
  const bytes = readFileSync(new URL(path, import.meta.url));
  return [
    [name, [bytes.length / 1000]],
    [`${name}, gzip`, [gzipSync(bytes, { level: 9 }).length / 1000]],
  ];
});
report('The module, in kB', Object.fromEntries(sizes));
