import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadPolicy, loadPolicyFile } from 'toolgate';
import { call, folder, TOOLS } from './support.js';

const policy = loadPolicy(`extends: developer${TOOLS}`);

function judge(workspace, command, under = policy) {
  return under.session({ workspace }).send(call('a', 'bash', { command }));
}

const verdict = async (...args) => (await judge(...args)).decision;

test('a task is judged by what it runs, however its file was saved', async (t) => {
  const scripts = JSON.stringify(
    { scripts: { check: 'tsc && vercel --prod', lint: 'eslint .' } },
    null,
    2,
  );
  for (const text of [scripts, `\uFEFF${scripts.replaceAll('\n', '\r\n')}`]) {
    const workspace = folder(t, { 'package.json': text });
    const check = await judge(workspace, 'npm run check');
    assert.equal(check.decision, 'ask');
    assert.match(check.reason, /vercel --prod/);
    assert.equal(await verdict(workspace, 'npm run lint'), 'allow');
  }
});

test('a pipe in place of a script is not waited for', async (t) => {
  const workspace = folder(t);
  execFileSync('mkfifo', [join(workspace, 'Makefile')]);
  assert.equal(await verdict(workspace, 'make test'), 'allow');
});

test('a file called developer comes before the built-in, and may not be made unasked', async (t) => {
  const own = folder(t, {
    'policy.yaml': `extends: developer${TOOLS}`,
    developer: 'deny: [run(ls)]',
  });
  assert.equal(await verdict(own, 'ls', loadPolicyFile(join(own, 'policy.yaml'))), 'deny');

  const plain = folder(t, { 'policy.yaml': `extends: developer${TOOLS}` });
  const builtIn = loadPolicyFile(join(plain, 'policy.yaml'));
  assert.equal(await verdict(plain, 'touch notes', builtIn), 'allow');
  assert.equal(await verdict(plain, 'touch developer', builtIn), 'ask');
});

test('the built-in does not stand in for such a file that cannot be read', (t) => {
  const own = folder(t, { 'policy.yaml': 'extends: developer', developer: 'deny: [run(ls)]' });
  const read = fs.readFileSync;
  t.mock.method(fs, 'readFileSync', (file, ...rest) => {
    if (String(file).endsWith('developer')) throw new Error('EACCES');
    return read(file, ...rest);
  });
  assert.throws(() => loadPolicyFile(join(own, 'policy.yaml')), /EACCES/);
});
