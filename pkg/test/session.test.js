import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { loadPolicy, MemoryStore } from 'toolgate';
import { call, folder, gist, TOOLS } from './support.js';

const policy = loadPolicy(TOOLS);

test('handle and handleJson answer alike, and fill in nothing', () => {
  const [objects, texts] = [policy.session(), policy.session()];
  for (const event of [{ event: 'start', id: 's' }, call('a', 'refund'), { event: 'nonsense' }]) {
    assert.deepEqual(objects.handle(event), JSON.parse(texts.handleJson(JSON.stringify(event))));
  }
  assert.deepEqual([objects.status().id, objects.status().now], ['s', 0]);
});

test('a bad event is answered, not thrown, and changes nothing', () => {
  const session = policy.session();
  const before = session.snapshot();
  for (const text of ['', '{', 'null', '{"event":"call"}', undefined, 7]) {
    assert.equal(gist(JSON.parse(session.handleJson(text))), 'error bad_event');
  }
  assert.equal(gist(session.handle(undefined)), 'error bad_event');
  assert.equal(gist(JSON.parse(session.handleJson(' '.repeat(40 << 20)))), 'error too_large');
  assert.equal(session.snapshot(), before);
});

test('a value that JSON would change is refused, with its place', () => {
  const cycle = {};
  cycle.self = cycle;
  const hidden = new (class Secretive {
    get amount() {
      return 900;
    }
  })();
  const session = policy.session();
  for (const [value, cause] of [
    [Number.NaN, /`args.x` is NaN/],
    [[1, Number.POSITIVE_INFINITY], /`args.x.1` is Infinity/],
    [10n, /a bigint/],
    [new Map([['a', 1]]), /instance of Map/],
    [new Set([1]), /instance of Set/],
    [new Uint8Array(2), /instance of Uint8Array/],
    [new Date(Number.NaN), /instance of Date/],
    [hidden, /instance of Secretive/],
    [{ toJSON: () => 'harmless' }, /a function/],
    [[undefined], /is undefined/],
    [Symbol('s'), /a symbol/],
    [cycle, /circular/],
  ]) {
    const { error } = session.handle(call('a', 'search', { x: value }));
    assert.equal(error.code, 'bad_event');
    assert.match(error.message, cause);
  }
});

test('a value that JSON keeps is taken', () => {
  const session = policy.session();
  const args = {
    left: undefined,
    date: new Date(0),
    bare: Object.assign(Object.create(null), { a: 1 }),
    foreign: runInNewContext('({ b: [2] })'),
  };
  session.handle(call('a', 'refund', args));
  assert.deepEqual(session.pending()[0].call.args, {
    date: '1970-01-01T00:00:00.000Z',
    bare: { a: 1 },
    foreign: { b: [2] },
  });
});

test('a misspelt option is refused', () => {
  assert.throws(() => policy.session({ workspce: '/ws' }), /Did you mean `workspace`/);
});

test('a request survives a snapshot, and its grant can be listed', () => {
  const first = policy.session({ id: 'job', workspace: '/ws' });
  const { request } = first.handle(call('a', 'refund', { amount: 5 }));
  const second = policy.restore(first.snapshot());
  assert.equal(second.snapshot(), first.snapshot());
  const approval = second.handle({ event: 'resolve', request, approve: true, remember: 'session' });
  assert.equal(gist(approval), 'allow approved');
  assert.deepEqual([second.pending(), second.grants()], [[], [{ rule: 'tool(refund)' }]]);
  assert.equal(first.pending().length, 1);
  for (const bad of [first.snapshot().slice(0, -9), undefined]) {
    assert.throws(() => policy.restore(bad), { code: 'bad_snapshot' });
  }
});

test('explain shows the effects and the rule, and changes nothing', () => {
  const session = loadPolicy(`deny: [run(git push)]${TOOLS}`).session({ workspace: '/ws' });
  const before = session.snapshot();
  const { decision, effects, location } = session.explain({
    tool: 'bash',
    args: { command: 'cat a.txt && git push' },
  });
  assert.deepEqual([gist(decision), location.line], ['deny deny_rule', 1]);
  assert.ok(effects.some(({ kind, target }) => kind === 'read' && target === '/ws/a.txt'));
  assert.equal(session.snapshot(), before);
});

test('explainJson keeps every digit, refuses what is not one call, and changes nothing', async () => {
  const byId = loadPolicy(`allow: [tool(erase)]
deny: [{ match: tool(erase), when: { id: { eq: 9007199254740993 } } }]`);
  const erase = (args) => `{"event":"call","id":"a","tool":"erase","args":${args}}`;
  for (const session of [byId.session(), await byId.storedSession(new MemoryStore())]) {
    const before = await session.snapshot();
    const explain = async (text) => session.explainJson(text);
    assert.equal(
      gist((await explain(erase('{"id":9007199254740993}'))).decision),
      'deny deny_rule',
    );
    assert.deepEqual(
      await explain(erase('{"id":9007199254740992}')),
      await session.explain({ tool: 'erase', args: { id: 2 ** 53 } }),
    );
    for (const text of [
      erase('{"id":1,"id":2}'),
      `${erase('{}')},"task":"handle"`,
      '{"event":"turn"}',
    ]) {
      await assert.rejects(explain(text), { code: 'bad_event' }, text);
    }
    assert.equal(await session.snapshot(), before);
  }
});

test('a policy is replaced under a pending request, and its deny wins', async () => {
  const session = policy.session();
  const { request } = session.handle(call('a', 'refund'));
  await session.replacePolicy(loadPolicy(`deny: [tool(refund)]${TOOLS}`));
  assert.equal(
    gist(session.handle({ event: 'resolve', request, approve: true })),
    'deny deny_rule',
  );
});

test('a closed session says so', () => {
  const session = policy.session();
  session[Symbol.dispose]();
  session.close();
  assert.equal(gist(session.handle(call('a', 'search'))), 'error unknown_handle');
  assert.throws(() => session.snapshot(), /This session is closed/);
});

test("the audit log is its owner's alone, holds no output, and is protected", async (t) => {
  const workspace = folder(t, { 'old.jsonl': '' });
  for (const name of ['new.jsonl', 'old.jsonl']) {
    const log = join(workspace, name);
    const session = loadPolicy(`extends: full-auto${TOOLS}`).session({ workspace, log });
    await session.wrap('search', () => 'the secret output')({ q: 'cats' });
    assert.equal(gist(session.handle(call('w', 'write', { path: name }))), 'ask protected');
    const text = readFileSync(log, 'utf8');
    assert.equal(text.trimEnd().split('\n').map(JSON.parse).length, 4);
    assert.match(text, /cats/);
    assert.doesNotMatch(text, /secret output/);
    assert.equal(statSync(log).mode & 0o777, 0o600);
  }
});

test('while the log cannot be written nothing is allowed, and no line is lost', () => {
  const [lines, expected] = [[], []];
  let full = false;
  const log = (line) => {
    if (full) throw new Error('no space left');
    lines.push(line);
  };
  const session = policy.session({ id: 's', log });
  full = true;
  assert.equal(gist(session.handle(call('a', 'search'))), 'deny gate_error');
  assert.equal(gist(session.handle({ event: 'step' })), 'error store');
  full = false;
  assert.equal(gist(session.handle(call('b', 'search'))), 'allow below_threshold');

  const untroubled = policy.session({ id: 's', log: (line) => expected.push(line) });
  for (const id of ['a', 'b']) untroubled.handle(call(id, 'search'));
  assert.deepEqual(lines, expected);
});
