// Each host looks at the disk for itself, and all must find the same.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadPolicy } from 'toolgate';
import { folder } from '../../pkg/test/support.js';
import { withoutPython } from '../python.js';
import { explainInRust, inPython } from './hosts.js';

const POLICY = `
extends: full-auto
tools: { bash: { runs: command } }
deny: [read(.env), write(.env), write(vendor/**)]
`;

/** A workspace with a secret, and a folder `d` of so many harmless files. */
function workspace(t, files = 3) {
  const root = folder(t, { 'policy.yaml': POLICY, 'ws/.env': '', 'ws/d/sub/a.md': '', 'ws/a': '' });
  const at = (path) => join(root, 'ws', path);
  for (let n = 0; n < files; n++) linkSync(at('a'), at(`d/a${n}.txt`));
  const session = loadPolicy(POLICY).session({ workspace: at('') });
  const expect = (verdict, commands) => {
    for (const command of commands) {
      const inNode = session.explain({ tool: 'bash', args: { command } });
      const inRust = explainInRust(join(root, 'policy.yaml'), at(''), command);
      assert.equal(inNode.decision.decision, verdict, `${command}, in Node`);
      assert.equal(inRust.decision.decision, verdict, `${command}, in Rust`);
      assert.deepEqual(inRust.effects, inNode.effects, command);
    }
    if (withoutPython) return;
    const [decisions] = inPython('send', [{ policy: POLICY, workspace: at(''), commands }]);
    for (const [index, { decision }] of decisions.entries()) {
      assert.equal(decision, verdict, `${commands[index]}, in Python`);
    }
  };
  return { at, expect };
}

const GLOBS = ['cat d/*.txt', 'cat d/[a-z]*.txt', 'cat d/**/*.txt', 'cat */*.txt', 'tee d/*.txt'];

for (const files of [3, 600, 6000]) {
  test(`a link among ${files} files is found, and without it the globs are quiet`, (t) => {
    const { at, expect } = workspace(t, files);
    expect('allow', GLOBS);
    symlinkSync('../.env', at('d/zz.txt'));
    expect('deny', GLOBS);
    expect('allow', ['cat d/a*.txt', 'cat d/[a-y]*.txt', 'cat d/**/*.md']);
  });
}

test('a link is found at any depth, under a hidden name and behind a linked folder', (t) => {
  const { at, expect } = workspace(t);
  mkdirSync(at('e'));
  symlinkSync('../../.env', at('d/sub/deep.log'));
  symlinkSync('../.env', at('d/.hidden.ini'));
  symlinkSync('../d/sub', at('e/linked'));
  symlinkSync('loop', at('e/loop'));
  expect('deny', [
    'cat d/**/*.log',
    'cat d/*/deep.log',
    'cat e/*/*.log',
    'cat e/**/deep.log',
    'cat d/.h*',
    "find d -name '*.ini' -exec cat {} +",
  ]);
  expect('allow', [
    'cat d/*.ini',
    'cat e/*/*.md',
    'cat e/**/*.md',
    'cat none/*.log',
    'cat a/*.log',
  ]);
});

test('a link is found by way of a folder that the line has yet to make', (t) => {
  const { at, expect } = workspace(t);
  const lines = ['mkdir new && cat new/../d/*.txt', 'mkdir d/new && cd d/new && cat ../*.txt'];
  expect('allow', lines);
  symlinkSync('../.env', at('d/zz.txt'));
  expect('deny', lines);
});

test('a link to a folder is found where a line may make a file behind it', (t) => {
  const { at, expect } = workspace(t);
  const lines = [
    'cp d/*.txt d/*/',
    'for f in d/*/; do mv d/*.txt "$f"; done',
    'for f in d/**/; do touch $f/new; done',
  ];
  mkdirSync(at('vendor'));
  writeFileSync(at('vendor/file'), '');
  symlinkSync('../../vendor/file', at('d/sub/file'));
  expect('allow', lines);
  symlinkSync('../vendor', at('d/folder'));
  expect('deny', lines);
});

test('more links than the driver follows leave a glob unknown, but only if it matches them', (t) => {
  const { at, expect } = workspace(t);
  for (let n = 0; n < 8100; n++) symlinkSync('sub', at(`d/link${n}`));
  expect('ask', ['cat d/*/a.md']);
  expect('allow', ['cat d/*.txt', 'cat d/**/*.txt', 'cat d/link10*/a.md']);
});

test('a name that is not UTF-8 is unknown only where it may lead elsewhere', (t) => {
  const { at, expect } = workspace(t);
  const latin1 = (path) => Buffer.from(path, 'latin1');
  writeFileSync(latin1(at('d/caf\xe9.txt')), '');
  symlinkSync('../.env', latin1(at('d/caf\xe9.log')));
  symlinkSync(latin1('caf\xe9.log'), at('d/plain.ini'));
  expect('allow', ['cat d/*.txt']);
  expect('ask', ['cat d/*.log', 'cat d/plain.ini']);
});

test('a link that lies deeper than a path may be long is unknown', (t) => {
  const { at, expect } = workspace(t);
  const long = Array(10).fill('x'.repeat(250)).join('/');
  mkdirSync(at(`d/${long}`), { recursive: true });
  symlinkSync(`d/${long}`, at('one'));
  mkdirSync(at(`one/${long}`), { recursive: true });
  symlinkSync(`one/${long}`, at('two'));
  symlinkSync(at('.env'), at('two/deep'));
  try {
    expect('ask', ['cat two/deep']);
    expect('allow', [`show ${'y'.repeat(300)}`, `show ${'y/'.repeat(3000)}`]);
  } finally {
    execFileSync('rm', ['-r', at('d')]);
  }
});
