// The Rust host's soak is crates/toolgate/tests/host/soak.rs, on the same events.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { loadPolicy } from 'toolgate';
import { watchMemory } from './memory.js';

const moduleBytes = watchMemory();
const read = (name) => readFileSync(new URL(name, import.meta.url), 'utf8');
const policy = loadPolicy(read('policy.yaml'));
const round = read('round.jsonl').trimEnd().split('\n');
const refund = (n) => ({ event: 'call', id: 'a', tool: 'refund', args: { n } });

test('a session takes millions of events', () => {
  const session = policy.session();
  for (let number = 0; number * round.length < 2_000_000; number++) {
    for (const event of round) {
      assert.doesNotMatch(session.handleJson(event.replaceAll('#', number)), /"error"|"stop"/);
    }
  }
  assert.ok(moduleBytes() < 8 << 20, `${moduleBytes()} bytes`);
});

test('fifty thousand sessions come and go', () => {
  for (let number = 0; number < 50_000; number++) {
    const session = policy.session({ id: String(number) });
    assert.equal(session.handle(refund(number)).decision, 'ask');
    session.close();
  }
  assert.ok(moduleBytes() < 8 << 20, `${moduleBytes()} bytes`);
});

test('a full module refuses new sessions and serves the old', () => {
  const sessions = [];
  const open = (text) => sessions.push(policy.session({ vars: { text } }));
  for (const text of ['x'.repeat(4 << 20), 'x'.repeat(4 << 10)]) {
    assert.throws(
      () => {
        for (;;) open(text);
      },
      { code: 'out_of_memory' },
    );
  }
  assert.equal(sessions[0].handle(refund(1)).decision, 'ask');
  for (const session of sessions) session.close();
  assert.equal(policy.session().handle(refund(1)).decision, 'ask');
});
