import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadPolicy, TraceReader } from 'toolgate';
import { call, TOOLS } from './support.js';

const policy = loadPolicy(TOOLS);
const line = (command) => JSON.stringify(call(command, 'bash', { command }));

test('pieces may end anywhere, even inside a character', () => {
  const reader = new TraceReader(policy, { rows: true });
  const rows = `${line('echo 😀')}\n${line('make')}`.split('').flatMap((unit) => reader.feed(unit));
  assert.deepEqual(
    [...rows, ...reader.end()].map((row) => [row.line, row.summary, row.decision]),
    [
      [1, 'echo 😀', 'allow'],
      [2, 'make', 'ask'],
    ],
  );
  assert.equal(reader.finish().calls, 2);
  assert.throws(() => reader.feed('x'), { code: 'unknown_handle' });
});

test('another file begins another run, and a second policy marks what it changes', () => {
  const against = loadPolicy(`${TOOLS}deny: [run(make)]`);
  const reader = new TraceReader(policy, { rows: true, against });
  const rows = [...reader.feed(line('ls'), 'a'), ...reader.feed(line('make'), 'b')];
  assert.deepEqual(
    rows.map((row) => [row.run, row.against?.decision]),
    [
      ['a:1', undefined],
      ['b:1', 'deny'],
    ],
  );
  assert.equal(reader.finish().against.stricter, 1);
});

test('a bad line throws with its place, and no short report follows', () => {
  const reader = new TraceReader(policy);
  const fault = { code: 'bad_trace', message: /^t\.jsonl, line 2: / };
  assert.throws(() => reader.feed(`${line('ls')}\nnonsense\n`, 't.jsonl'), fault);
  assert.throws(() => reader.finish(), fault);
});

test("a session's own log verifies", () => {
  const log = [];
  const session = policy.session({ id: 's', log: (entry) => log.push(entry) });
  session.handle(call('1', 'refund'));
  const heads = { s: JSON.parse(log.at(-1)).hash };
  const reader = new TraceReader(policy, { verify: true, heads });
  reader.feed(log.join('\n'));
  const expected = { reproduced: 2, anchored: 1, failed: 0, faults: [] };
  const { verification, coverage } = reader.finish();
  assert.deepEqual(verification, expected);
  assert.deepEqual(coverage, { judged_again: 2, chain_only: 0, causes: [] });
});

test("another policy's log has its chain checked, and the report says that this is all", () => {
  const log = [];
  policy.session({ id: 's', log: (entry) => log.push(entry) }).handle(call('1', 'refund'));
  const reader = new TraceReader(loadPolicy('manual'), { verify: true });
  reader.feed(log.join('\n'));
  const { verification, coverage } = reader.finish();
  assert.deepEqual(
    [verification.failed, coverage.judged_again, coverage.chain_only, coverage.causes[0].cause],
    [0, 0, 2, 'other_policy'],
  );
});

test("a lenient reader of an agent's log gives whole rows and an overview", () => {
  const input = { command: 'git reset --hard' };
  const message = { content: [{ type: 'tool_use', id: 't', name: 'Bash', input }] };
  const log = `nonsense\n${JSON.stringify({ type: 'assistant', cwd: '/app', message })}\n`;
  const options = { rows: true, lenient: true, details: true, overview: true };
  const reader = new TraceReader(loadPolicy('developer'), options);
  const [{ args, danger }] = reader.feed(log);
  const { overview, unread_lines } = reader.finish();
  assert.deepEqual([JSON.parse(args), danger], [input, 'destroy']);
  assert.deepEqual([overview.asked, overview.agents[0].name, unread_lines], [1, 'Claude Code', 1]);
});
