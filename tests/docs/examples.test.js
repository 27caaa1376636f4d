// Every fenced block of the manual is checked in the way of its kind.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { loadPolicy } from 'toolgate';
import { machine, TOOLGATE } from '../agents/support/machine.js';
import { frameworksNode } from '../frameworks/node.js';
import { root } from '../packaging/places.js';
import { PYTHON, withoutPython } from '../python.js';
import { assertShown, blocks, read } from './manual.js';
import { SCENES } from './scenes.js';

/** The command lines that are not run here, each with the reason. */
const NOT_RUN = [
  [/^cargo xtask (demo|test|lint|playground)\b/, 'CI runs these tasks, and this suite in one'],
  [/^cargo xtask package\b/, 'the suite `npx` packs and installs the same tarballs'],
  [/^cargo xtask (bench|fuzz)\b/, 'it takes longer than all of CI may'],
  [/^cargo test -p toolgate-core\b/, 'it is part of the suite `rust`'],
  [/^(npm install \.\/toolgate-|npx toolgate init$)/, 'the suite `npx` runs it, on the tarballs'],
  [/^(npm install --global |claude\b)/, 'the suite `agents` runs it, on the tarballs'],
  [/^pip install /, 'the suite `wheel` installs the same wheel'],
  [/^node host-examples\/support-desk\//, 'the suite `desk` runs it'],
  [/^\.ci\/run\b/, 'it is CI itself'],
  [/^npm run (calibration|score)\b/, 'it needs runs that are kept elsewhere, and rewrites a page'],
];

const CHECKS = {
  yaml({ text }) {
    const failed = loadPolicy(text)
      .test()
      .filter(({ failure }) => failure);
    assert.deepEqual(failed, []);
  },

  async js({ text, output }, { prelude, after = '', input, prints = output }, t) {
    assert.ok(prints, 'Show what it prints in a `text` block, or give it a scene.');
    const { path, skip } = prelude ? frameworksNode() : { path: process.execPath };
    if (skip) return t.skip(skip);
    const imports = prelude ? ['--import', `./preludes/${prelude}.js`] : [];
    const args = [...imports, '--input-type=module', '-e', text + after];
    assertShown(await run(path, args, { cwd: import.meta.dirname, env: {} }, input), prints);
  },

  async python({ text, output }, { prelude, after = '', prints = output }, t) {
    assert.ok(prints, 'Show what it prints in a `text` block, or give it a scene.');
    if (withoutPython) return t.skip(withoutPython);
    const before = prelude ? read(`tests/docs/preludes/${prelude}.py`) : '';
    assertShown(await run(PYTHON, ['-c', before + text + after], machine(t)), prints);
  },

  async sh({ text, output }, { prepare, prints = output }, t) {
    const lines = text.trim().split('\n');
    const script = lines.filter((line) => !NOT_RUN.some(([start]) => start.test(line))).join('\n');
    if (!script) return t.skip(NOT_RUN.find(([start]) => start.test(lines[0]))[1]);
    assert.doesNotMatch(
      script,
      /^(cargo|npm|npx|pip) /m,
      'A build or an install belongs in NOT_RUN.',
    );
    const box = sandbox(t);
    const ready = (await prepare?.(box, script)) ?? script;
    const printed = await run('bash', ['--norc', '-euo', 'pipefail', '-c', ready], box);
    if (prints) assertShown(printed, prints);
  },

  /** The command of an MCP server, as a client's settings give it. */
  async json({ text }, { prepare, input, prints }, t) {
    assert.ok(prints, 'Give it a scene.');
    const box = sandbox(t);
    const { command, args } = JSON.parse(prepare(box, text));
    assertShown(await run(command, args, box, input), prints);
  },

  rust({ page }, _, t) {
    const include = `#[doc = include_str!("../../../${page}")]`;
    assert.ok(read('crates/toolgate/src/lib.rs').includes(include), `${page} is no doctest.`);
    t.diagnostic('The suite `rust` runs it as a doctest.');
  },

  toml({ text }) {
    const manifest = 'host-examples/rust-rig/Cargo.toml';
    assert.ok(
      read(manifest).includes(text),
      `${manifest}, the rig example's manifest, lacks these lines.`,
    );
  },
};

/** An empty project with the example policies, and the command on its `PATH`. */
function sandbox(t) {
  const box = machine(t);
  symlinkSync(join(root, 'policies'), box.path('work/policies'));
  box.env.PATH = [box.path('bin'), dirname(TOOLGATE), box.env.PATH].join(delimiter);
  return box;
}

async function run(program, args, { cwd, env }, input) {
  const running = promisify(execFile)(program, args, { cwd, env, timeout: 60_000 });
  running.child.stdin.end(input);
  return (await running).stdout;
}

const fits = (scene, { page, text }) => scene.page === page && text.includes(scene.has);

describe('the examples', { concurrency: 2 }, () => {
  for (const block of blocks) {
    test(`${block.place}, ${block.kind}`, (t) => {
      assert.ok(Object.hasOwn(CHECKS, block.kind), 'Nothing checks a block of this kind.');
      assert.ok(!block.output || /^(js|python|sh)$/.test(block.kind), 'Nothing checks its output.');
      return CHECKS[block.kind](block, SCENES.find((scene) => fits(scene, block)) ?? {}, t);
    });
  }
});

test('each scene is for one example', () => {
  const strays = SCENES.filter((scene) => blocks.filter((it) => fits(scene, it)).length !== 1);
  assert.deepEqual(strays, []);
});
