import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadPolicy, parseLogLine } from 'toolgate';
import { call, TOOLS } from './support.js';

function logged() {
  const lines = [];
  const session = loadPolicy(TOOLS).session({ log: (line) => lines.push(line) });
  const answer = session.handle(call('a', 'refund'));
  return { lines, answer };
}

test('a line gives its event, its answer and its place in the chain', () => {
  const { lines, answer } = logged();
  const [start, asked] = lines.map(parseLogLine);
  assert.deepEqual([asked.seq, asked.event.tool, asked.prev], [2, 'refund', start.hash]);
  assert.deepEqual(asked.answer, answer);
});

test('a line may have a BOM, a line break, and keys that a later release added', () => {
  const line = { ...JSON.parse(logged().lines[0]), later: 1 };
  assert.deepEqual(parseLogLine(`\ufeff${JSON.stringify(line)}\r\n`), line);
});

test('other text is refused with the cause', () => {
  const [line] = logged().lines;
  const changed = (keys) => JSON.stringify({ ...JSON.parse(line), ...keys });
  const causes = [
    ['', /not JSON/],
    [line.slice(0, -9), /not JSON/],
    ['null', /no line of an audit log/],
    ['{"event":"step"}', /no line of an audit log/],
    [changed({ log: 2 }), /format 2/],
    [changed({ seq: '1' }), /`seq`/],
    [changed({ answer: undefined }), /`answer`/],
  ];
  for (const [text, message] of causes) {
    assert.throws(() => parseLogLine(text), { code: 'bad_trace', message });
  }
});
