// Builds pkg/dist from pkg/src, once `cargo xtask module` has written pkg/src/generated.
//
// There are ES modules for every runtime, sharing chunks so that all entries use one instance of
// the wasm module, and a CommonJS copy for loaders that cannot require an ES module, such as Jest's.

import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

process.chdir(import.meta.dirname);
if (!existsSync('src/generated/toolgate.wasm')) {
  console.error('The wasm module has not been built. Run `cargo xtask module` first.');
  process.exit(2);
}

const sources = readdirSync('src', { recursive: true })
  .map((file) => `src/${file.replaceAll('\\', '/')}`)
  .filter((file) => /(?<!\.d)\.[jt]s$/.test(file));
const otherFormat = (...names) => names.map((name) => `src/entries/${name}.ts`);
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
  entryPoints: sources.filter(
    (file) => file.startsWith('src/entries/') && !otherFormat('commonjs').includes(file),
  ),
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

await build({
  ...shared,
  entryPoints: sources.filter((file) => !otherFormat('node', 'inline', 'workerd').includes(file)),
  outdir: 'dist/cjs',
  format: 'cjs',
  // Only the bindings' asynchronous loader reads `import.meta`, and nothing calls it.
  logOverride: { 'empty-import-meta': 'silent' },
});
cpSync('dist/types', 'dist/cjs', { recursive: true });
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
