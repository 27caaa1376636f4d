// Builds pkg/dist from pkg/src, once `cargo xtask module` has written pkg/src/generated.
//
// There are ES modules for every runtime, sharing chunks so that all entries use one instance of
// the wasm module, and a CommonJS copy for loaders that cannot require an ES module, such as Jest's.

import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { policyTypes } from './policy-types.js';

process.chdir(import.meta.dirname);
if (!existsSync('src/generated/toolgate.wasm')) {
  console.error('The wasm module has not been built. Run `cargo xtask module` first.');
  process.exit(2);
}

const schema = readFileSync('../crates/toolgate-core/policy.schema.json', 'utf8');
writeFileSync('src/generated/policy.ts', await policyTypes(schema));

const sources = readdirSync('src', { recursive: true })
  .map((file) => `src/${file.replaceAll('\\', '/')}`)
  .filter((file) => /(?<!\.d)\.[jt]s$/.test(file));
const entries = sources.filter((file) => /^src\/entries\/(?!commonjs)/.test(file));
const shared = {
  absWorkingDir: import.meta.dirname,
  target: 'es2022',
  logLevel: 'warning',
  define: {
    POSTGRES_SCHEMA: JSON.stringify(
      readFileSync('../crates/toolgate/src/store/postgres.sql', 'utf8'),
    ),
  },
};

rmSync('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['../node_modules/typescript/bin/tsc', '-p', '..'], {
  stdio: 'inherit',
});
cpSync('src/generated/toolgate.wasm', 'dist/toolgate.wasm');

await build({
  ...shared,
  entryPoints: entries,
  outdir: 'dist',
  format: 'esm',
  bundle: true,
  splitting: true,
  packages: 'external',
  external: ['./toolgate.wasm'],
  define: {
    ...shared.define,
    MODULE_BASE64: JSON.stringify(readFileSync('dist/toolgate.wasm', 'base64')),
  },
});
// With its types beside each file, no export condition can pair code with the wrong kind of types.
for (const name of entries.map((file) => basename(file, '.ts'))) {
  writeFileSync(`dist/${name}.d.ts`, `export * from './types/entries/${name}.js';\n`);
}

await build({
  ...shared,
  entryPoints: sources.filter((file) => !/^src\/entries\/(node|inline|workerd)\./.test(file)),
  outdir: 'dist/cjs',
  format: 'cjs',
  // So that an adapter's `import()` reaches the same copy of a framework as its `require`.
  supported: { 'dynamic-import': false },
});
cpSync('dist/types', 'dist/cjs', { recursive: true });
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
