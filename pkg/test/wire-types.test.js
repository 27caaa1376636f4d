// `SessionDecision` and `LogLine` are written by hand, so what the module really says is compiled against them.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadPolicy } from 'toolgate';
import { call, folder, TOOLS } from './support.js';

const ROOT = join(import.meta.dirname, '../..');

const POLICY = `${TOOLS}
deny: [tool(gone)]
ask: [{ match: tool(pay), approver: manager }]
approval: { timeout: 1h }
safeguards: { max_children: 1, per_turn_input_max: 100 }`;

const EVENTS = [
  { event: 'turn' },
  call('allowed', 'search'),
  call('denied', 'gone'),
  call('for a role', 'pay'),
  call('remembered', 'bash', { command: 'git push' }),
  { event: 'resolve', id: 'remembered', approve: true, remember: 'session' },
  call('edited', 'refund'),
  { event: 'resolve', id: 'edited', approve: true, args: { amount: 1 } },
  call('refused', 'refund'),
  { event: 'resolve', id: 'refused', approve: false },
  { event: 'result', id: 'unknown' },
  { event: 'spawn', child: 'first' },
  { event: 'spawn', child: 'second' },
  { event: 'turn', input_tokens: 101 },
];

function assertLogLines(t, lines) {
  const types = JSON.stringify(join(ROOT, 'pkg/dist/types/index.js'));
  const checks = lines.map((line) => `(${line}) satisfies LogLine;`);
  const cwd = folder(t, {
    'lines.mts': [`import type { LogLine } from ${types};`, ...checks].join('\n'),
  });
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const flags = [
    '--ignoreConfig',
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
  ];
  const { status, stdout } = spawnSync(process.execPath, [tsc, ...flags, 'lines.mts'], {
    cwd,
    encoding: 'utf8',
  });
  assert.equal(status, 0, stdout);
}

test('the lines and decisions of a session fit their types, in shadow mode and with nobody to ask too', (t) => {
  const lines = [];
  for (const context of [{}, { id: 's', shadow: true }, { interactive: false }]) {
    const session = loadPolicy(POLICY).session({ ...context, log: (line) => lines.push(line) });
    for (const event of EVENTS) session.handle(event);
  }
  for (const verdict of ['allow', 'ask', 'deny', 'stop']) {
    assert.match(lines.join(), new RegExp(`"decision":"${verdict}"`));
    assert.match(lines.join(), new RegExp(`"would":"${verdict}"`));
  }
  assertLogLines(t, lines);
});

test('the lines that each release wrote fit the types', (t) => {
  const releases = join(ROOT, 'tests/compat/releases');
  const logs = readdirSync(releases, { recursive: true }).filter((name) =>
    name.endsWith('.log.jsonl'),
  );
  const lines = logs.flatMap((name) =>
    readFileSync(join(releases, name), 'utf8').trim().split('\n'),
  );
  assert.notEqual(lines.length, 0);
  assertLogLines(t, lines);
});
