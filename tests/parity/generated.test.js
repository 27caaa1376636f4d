import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadPolicy, MemoryStore, TraceReader } from 'toolgate';
import { folder } from '../../pkg/test/support.js';
import { withoutPython } from '../python.js';
import * as corpus from './corpus.js';
import { assertSame, evalInNode, evalInRust, inPython, root } from './hosts.js';
import { Random } from './random.js';

const SEEDS = Number(process.env.TOOLGATE_SEEDS ?? 300);
const sessions = Array.from({ length: SEEDS }, (_, seed) => corpus.session(seed));

test('Node and Rust give the same bytes for generated sessions', (t) => {
  const file = join(folder(t), 'policy.yaml');
  for (const { seed, policy, events } of sessions) {
    writeFileSync(file, policy);
    const inNode = evalInNode(loadPolicy(policy).session(), events);
    assertSame(inNode, evalInRust(file, events), events, `seed ${seed}`);
  }
  t.diagnostic(`${sessions.flatMap(({ events }) => events).length} events`);
});

test('Python gives them too, before and after a cut', { skip: withoutPython }, () => {
  const halves = sessions.flatMap(({ seed, policy, events }) => {
    const cut = new Random(-seed).below(events.length + 1);
    const session = loadPolicy(policy).session();
    return [events.slice(0, cut), events.slice(cut)].map((half, index) => {
      const job = { policy, events: half, snapshot: index ? session.snapshot() : null };
      return { seed, job, answers: evalInNode(session, half), snapshot: session.snapshot() };
    });
  });
  const results = inPython(
    'handle',
    halves.map(({ job }) => job),
  );
  for (const [index, { seed, job, answers, snapshot }] of halves.entries()) {
    assertSame(results[index].answers, answers, job.events, `seed ${seed}`);
    assert.equal(results[index].snapshot, snapshot, `seed ${seed}`);
  }
});

test('the generated sessions reach every code that the module decides with', () => {
  const types = readFileSync(join(root, 'pkg/src/generated/protocol.ts'), 'utf8');
  const unseen = new Set(/type Code = (.*);/.exec(types)[1].match(/\w+/g));
  for (const { policy, events } of sessions) {
    const session = loadPolicy(policy).session();
    for (const event of events) unseen.delete(JSON.parse(session.handleJson(event)).code);
  }
  // One is a host's own, and the other needs a fleet.
  assert.deepEqual([...unseen], ['gate_error', 'halted']);
});

test('a session cut at any event goes on in the other host as if uncut', (t) => {
  const place = folder(t);
  const [file, state] = [join(place, 'policy.yaml'), join(place, 'snapshot')];
  for (const { seed, policy: text, events } of sessions) {
    const cut = new Random(-seed).below(events.length + 1);
    const where = `seed ${seed} cut at ${cut}`;
    const [before, after] = [events.slice(0, cut), events.slice(cut)];
    const policy = loadPolicy(text);
    writeFileSync(file, text);

    const uncut = policy.session();
    evalInNode(uncut, before);
    const midway = uncut.snapshot();
    const expected = evalInNode(uncut, after);

    evalInRust(file, before, '--snapshot', state);
    assert.equal(readFileSync(state, 'utf8'), midway, where);
    const restored = policy.restore(readFileSync(state, 'utf8'));
    assertSame(evalInNode(restored, after), expected, after, `${where}, in Node`);
    assert.equal(restored.snapshot(), uncut.snapshot(), where);

    writeFileSync(state, midway);
    const inRust = evalInRust(file, after, '--restore', state, '--snapshot', state);
    assertSame(inRust, expected, after, `${where}, in Rust`);
    assert.equal(readFileSync(state, 'utf8'), uncut.snapshot(), where);
  }
});

test('a stored session, which is cut at every event, answers as one in memory does', async () => {
  for (const { seed, policy: text, events } of sessions.slice(0, SEEDS / 5)) {
    const policy = loadPolicy(text);
    const context = { id: 'one', workspace: '/ws/app', vars: { own_orders: ['A1'] } };
    const stored = await policy.storedSession(new MemoryStore(), context);
    // In a store, a second `start` resumes.
    const rest = events.filter((event) => !event.includes('"start"'));
    const answers = await Promise.all(rest.map((event) => stored.handleJson(event)));
    const local = policy.session(context);
    assertSame(
      answers,
      rest.map((event) => local.handleJson(event)),
      rest,
      `seed ${seed}`,
    );
  }
});

test('verifying finds no fault in an honest log, across deploys and rollbacks', async () => {
  for (const { seed, policy: text, events } of sessions.slice(0, SEEDS / 20)) {
    const [policy, deployed] = [loadPolicy(text), loadPolicy('cautious')];
    const store = new MemoryStore();
    const coverage = async () => {
      const reader = new TraceReader(policy, { verify: true });
      reader.feed((await store.log('one')).join('\n'));
      const report = reader.finish();
      assert.deepEqual(report.verification.faults, [], `seed ${seed}`);
      return report.coverage;
    };
    const play = async (under, from, to) => {
      const session = await under.storedSession(store, { id: 'one', workspace: '/ws/app' });
      for (const event of events.slice(from, to)) await session.handleJson(event);
    };

    await play(policy, 1, 120);
    assert.equal((await coverage()).chain_only, 0, `seed ${seed}`);
    await play(deployed, 120, 160);
    await play(policy, 160, 200);
    const { judged_again, chain_only } = await coverage();
    assert.equal(judged_again + chain_only, (await store.log('one')).length, `seed ${seed}`);
  }
});
