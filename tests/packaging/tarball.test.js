// The packed tarball, installed outside the checkout, does the same job everywhere.

import assert from 'node:assert/strict';
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import * as toolgate from 'toolgate';
import { folder, freePort, missing } from '../../pkg/test/support.js';
import { job } from './app/job.js';
import { onPath, root, run, runtime, serve } from './places.js';
import { tarballs } from './tarballs.js';

const expected = await job(toolgate);
const app = mkdtempSync(join(tmpdir(), 'toolgate-app-'));
const bin = (name) => join(app, 'node_modules/.bin', name);
const nodes = { 20: runtime('node-20', 'nodejs=20'), 26: runtime('node-26', 'nodejs=26') };
const tarball = tarballs().library;

before(() => {
  cpSync(join(import.meta.dirname, 'app'), app, { recursive: true });
  run(app, 'npm', 'ci', '--ignore-scripts');
  // Offline, or npm would look in its registry for the command's packages.
  run(app, 'npm', 'install', '--offline', '--ignore-scripts', '--no-save', tarball);
});
after(() => rmSync(app, { recursive: true }));

test('the job is worth comparing', () => {
  const { answers, ...rest } = JSON.parse(expected);
  assert.deepEqual(
    answers.map(({ decision }) => decision),
    ['allow', 'ask', 'deny'],
  );
  assert.deepEqual(rest, {
    approved: 'would run make',
    denied: true,
    fault: { line: 2, hint: 'Did you mean `allow`?' },
  });
});

test('it installs alone, with the module unchanged and no toolchain', (t) => {
  const project = folder(t, { 'package.json': '{}' });
  run(project, 'npm', 'install', '--offline', tarball);
  const installed = readdirSync(join(project, 'node_modules')).filter((name) => name[0] !== '.');
  assert.deepEqual(installed, ['toolgate']);
  const shipped = createRequire(join(project, 'index.js')).resolve('toolgate/toolgate.wasm');
  assert.ok(
    readFileSync(shipped).equals(readFileSync(join(root, 'pkg/src/generated/toolgate.wasm'))),
  );
});

test("it has all that an install from git has, and the checkout's exports in their order", () => {
  const [{ files }] = JSON.parse(
    run(root, 'npm', 'pack', '--dry-run', '--ignore-scripts', '--json'),
  );
  const shipped = join(app, 'node_modules/toolgate');
  assert.ok(files.length > 10);
  assert.deepEqual(
    files.filter(({ path }) => !existsSync(join(shipped, path))),
    [],
  );
  const exportsOf = (folder) =>
    JSON.stringify(JSON.parse(readFileSync(join(folder, 'package.json'))).exports);
  assert.equal(exportsOf(shipped), exportsOf(root));
});

for (const [version, { path, skip }] of Object.entries(nodes)) {
  test(`Node ${version}: import, require, both at once, and the slim entry`, { skip }, () => {
    for (const script of ['import.js', 'require.cjs', 'both.cjs', 'slim.js']) {
      assert.equal(run(app, path, script), expected, script);
    }
  });
}

// The ordinary suite runs them on whichever Node is in use.
for (const [version, { path, skip }] of Object.entries(nodes)) {
  if (process.version.startsWith(`v${version}.`)) continue;
  test(`Node ${version}: the package's own tests`, { skip }, () => {
    const files = readdirSync(join(root, 'pkg/test')).filter((file) => file.endsWith('.test.js'));
    run(join(root, 'pkg/test'), path, '--test', '--test-reporter=dot', ...files);
  });
}

test('telemetry is imported and required, with its peer installed', () => {
  assert.equal(run(app, process.execPath, 'telemetry.cjs'), 'execute_tool a, execute_tool b');
});

test('a loader that cannot require an ES module', { skip: nodes[20].skip }, () => {
  assert.equal(
    run(app, nodes[20].path, '--no-experimental-require-module', 'require.cjs'),
    expected,
  );
});

const bun = runtime('bun');
test('Bun', { skip: bun.skip }, () => {
  for (const script of ['import.js', 'both.cjs']) {
    assert.equal(run(app, bun.path, '--no-install', script), expected, script);
  }
});

const deno = runtime('deno');
test('Deno, with no permissions', { skip: deno.skip }, () => {
  assert.equal(run(app, deno.path, 'run', '--no-prompt', 'import.js'), expected);
});

for (const [entry, file, ...options] of [
  ['import.js', 'bundle.mjs', '--platform=node', '--format=esm'],
  ['import.js', 'bundle.cjs', '--platform=node', '--minify'],
  ['require.cjs', 'bundle.cjs', '--platform=node'],
  ['import.js', 'bundle.js', '--platform=browser'],
]) {
  test(`one esbuild bundle in an empty folder: ${entry} ${options.join(' ')}`, (t) => {
    const empty = folder(t);
    run(app, bin('esbuild'), entry, '--bundle', `--outfile=${join(empty, file)}`, ...options);
    assert.deepEqual(readdirSync(empty), [file]);
    assert.equal(run(empty, process.execPath, file), expected);
  });
}

const executablePath = process.env.CHROMIUM ?? onPath('chromium');
test('Vite in Chromium, in development and built', {
  skip: !executablePath && missing('Chromium'),
}, async (t) => {
  const { chromium } = createRequire(join(app, 'index.js'))('playwright-core');
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  run(app, bin('vite'), 'build', 'vite');
  for (const mode of ['dev', 'preview']) {
    const port = await freePort();
    const url = `http://127.0.0.1:${port}/`;
    await serve(t, url, [bin('vite'), mode, 'vite', '--host', '127.0.0.1', '--port', port], {
      cwd: app,
    });
    const page = await browser.newPage();
    page.on('pageerror', (error) => t.diagnostic(error.stack));
    await page.goto(url);
    assert.equal(await page.locator('output').textContent(), expected, mode);
  }
});

test('a Next.js standalone route, moved away from its project', async (t) => {
  run(app, bin('next'), 'build', 'next');
  const moved = folder(t);
  cpSync(join(app, 'next/.next/standalone'), moved, { recursive: true, verbatimSymlinks: true });
  const env = { HOSTNAME: '127.0.0.1', PORT: await freePort() };
  const url = `http://127.0.0.1:${env.PORT}/gate`;
  assert.equal(
    await serve(t, url, [process.execPath, 'next/server.js'], { cwd: moved, env }),
    expected,
  );
});

// The older date has neither finalisers nor any of Node's modules.
for (const date of ['2024-09-01', '2026-04-26']) {
  test(`workerd as of ${date}, bundled by wrangler`, async (t) => {
    const [out, port] = [folder(t), await freePort()];
    const options = ['--dry-run', '--name', 'gate', '--compatibility-date', date, '--outdir', out];
    run(app, bin('wrangler'), 'deploy', 'worker.js', ...options);
    const values = {
      WASM: readdirSync(out).find((file) => file.endsWith('.wasm')),
      DATE: date,
      PORT: port,
    };
    const config = readFileSync(join(app, 'workerd.capnp'), 'utf8');
    writeFileSync(
      join(out, 'config.capnp'),
      config.replace(/WASM|DATE|PORT/g, (key) => values[key]),
    );
    const { default: workerd } = createRequire(join(app, 'index.js'))('workerd');
    assert.equal(
      await serve(t, `http://127.0.0.1:${port}/`, [workerd, 'serve', 'config.capnp'], { cwd: out }),
      expected,
    );
  });
}

test('the types hold for a strict user', () => {
  cpSync(join(app, 'types.ts'), join(app, 'types.cts'));
  const strict = ['--noEmit', '--strict', '--exactOptionalPropertyTypes', '--target', 'es2022'];
  run(app, bin('tsc'), ...strict, '--module', 'node16', 'types.ts', 'types.cts');
  run(app, bin('tsc'), ...strict, '--module', 'preserve', 'types.ts');
});

test('publint and arethetypeswrong find nothing', () => {
  assert.match(run(app, bin('publint'), 'run', tarball, '--strict'), /All good/);
  const options = ['--no-definitely-typed', '--exclude-entrypoints', 'toolgate.wasm'];
  assert.match(run(app, bin('attw'), tarball, ...options), /No problems found/);
});
