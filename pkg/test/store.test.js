import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { loadPolicy, MemoryStore } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
import { connect, onPostgres, sql } from './each-store.js';
import { call, gist, neverRuns, TOOLS } from './support.js';

const policy = loadPolicy(TOOLS);

/** What every store does. `open` gives an empty one. */
function contract(open) {
  test('a request is approved by another worker, and the call runs once', async (t) => {
    const store = await open(t);
    const first = await policy.storedSession(store, { id: 'job', labels: { team: 'billing' } });
    const { request } = await first.handle(call('a', 'refund', { amount: 5 }));

    const [found] = await store.pending({ request });
    assert.deepEqual(found, {
      session: 'job',
      labels: { team: 'billing' },
      ...(await first.pending())[0],
    });
    const second = await loadPolicy(TOOLS).resume(store, found.session);
    const third = await policy.storedSession(store, { id: 'job' });
    assert.deepEqual([first.resumed, second.resumed, third.resumed], [false, true, true]);
    assert.equal(
      gist(await second.handle({ event: 'resolve', request, approve: true })),
      'allow approved',
    );
    assert.deepEqual(await store.pending(), []);

    const claims = [first, second].map((session) =>
      session.handle({ event: 'call', ...found.call, claim: true }),
    );
    assert.deepEqual((await Promise.all(claims)).map(gist).sort(), [
      'allow approved',
      'deny already_started',
    ]);
  });

  test('workers that race share one limit', async (t) => {
    const store = await open(t);
    const limited = loadPolicy(`limits: [{ match: tool(search), max: 25 }]${TOOLS}`);
    const answers = await Promise.all(
      Array.from({ length: 6 }, async (_, worker) => {
        const session = await limited.storedSession(store, { id: 'shared' });
        const ids = Array.from({ length: 10 }, (_, n) => `${worker}-${n}`);
        return Promise.all(ids.map((id) => session.handle(call(id, 'search', { id }))));
      }),
    );
    const count = (expected) => answers.flat().filter((answer) => gist(answer) === expected).length;
    assert.deepEqual([count('allow below_threshold'), count('deny usage_limit')], [25, 35]);
    assert.equal((await store.log('shared')).length, 61);
  });

  test('nothing is locked while a person decides', async (t) => {
    const store = await open(t);
    const other = await policy.storedSession(store, { id: 'job' });
    const approver = async () => (await other.handle(call('b', 'search'))).decision === 'allow';
    const session = await policy.storedSession(store, { id: 'job', approver });
    assert.equal(await session.wrap('refund', () => 'refunded')({}), 'refunded');
  });

  test('requests are found by label, in any text', async (t) => {
    const store = await open(t);
    const sessions = {
      'nul\0': { tenant: 'a\0b', '\0': 1 },
      "'); DROP TABLE toolgate_log; --": { tenant: 'a\\u0000b' },
      '\\x00': { tenant: 'a\\0b' },
      '😀': { tenant: 'a\\\0b', tags: { x: [1], y: 2 } },
    };
    for (const [id, labels] of Object.entries(sessions)) {
      const session = await policy.storedSession(store, { id, labels });
      await session.handle(call(id, 'refund', { note: `"{${id}},` }));
    }
    const find = (filter) => store.pending(filter).then((all) => all.map(({ session }) => session));
    for (const [id, labels] of Object.entries(sessions)) {
      const [found, ...others] = await store.pending({ labels });
      assert.deepEqual([found.session, found.call.args.note, others], [id, `"{${id}},`, []]);
      assert.deepEqual(await find({ request: found.request }), [id]);
    }
    assert.equal((await find()).length, 4);
    assert.deepEqual(await find({ labels: { tags: { y: 2, x: [1] } } }), ['😀']);
    assert.deepEqual(await find({ labels: { tags: { y: 2 } } }), []);
    assert.deepEqual(await find({ request: '\0' }), []);
    await assert.rejects(find({ labels: { tenant: undefined } }), { code: 'bad_argument' });
    await assert.rejects(find({ request: undefined }), { code: 'bad_argument' });
  });

  test('sessions are listed, the latest first, and resuming an unknown one makes none', async (t) => {
    const store = await open(t);
    for (const id of ['a', '😀']) {
      await policy.storedSession(store, { id, labels: { id } });
      await setTimeout(5);
    }
    await assert.rejects(policy.resume(store, 'typo'), { code: 'store', message: /no session/ });
    assert.deepEqual(await store.sessions(), ['😀', 'a']);
    const [older, newer] = [await store.session('a'), await store.session('😀')];
    assert.deepEqual([newer.labels, older.updated_at < newer.updated_at], [{ id: '😀' }, true]);
  });

  test('an expired request is not listed', async (t) => {
    const store = await open(t);
    const hasty = loadPolicy(`approval: { timeout: 1ms }${TOOLS}`);
    assert.equal(
      (await (await hasty.storedSession(store)).send(call('a', 'refund'))).decision,
      'ask',
    );
    await setTimeout(10);
    assert.deepEqual(await store.pending(), []);
  });

  test('the log keeps step with the state, and ends in the head', async (t) => {
    const store = await open(t);
    const session = await policy.storedSession(store, { id: 'job' });
    await session.wrap('search', () => 'found')({});
    const [log, { seq, head }] = [await store.log('job'), await store.session('job')];
    assert.deepEqual([log.length, seq, JSON.parse(log[2]).hash], [3, 3, head]);
    assert.equal(gist(JSON.parse(await session.handleJson('{'))), 'error bad_event');
    assert.equal((await store.session('job')).head, head);
    assert.equal(policy.restore(await session.snapshot()).status().agents[0].totals.calls, 1);
  });

  test('a replaced policy holds for every worker', async (t) => {
    const store = await open(t);
    const session = await policy.storedSession(store, { id: 'job' });
    await session.replacePolicy(loadPolicy('deny: [tool(search)]'));
    assert.equal(
      gist(await session.handle({ event: 'policy', text: 'deni: []' })),
      'error bad_policy',
    );
    const other = await policy.storedSession(store, { id: 'job' });
    assert.equal(gist(await other.handle(call('a', 'search'))), 'deny deny_rule');
  });

  test('pruning takes only idle sessions, which then allow nothing', async (t) => {
    const store = await open(t);
    const session = await policy.storedSession(store);
    await session.handle(call('a', 'refund'));
    await assert.rejects(store.prune(Number.NaN), { code: 'bad_argument' });
    assert.deepEqual([await store.prune(3_600_000), await store.prune(0)], [0, 1]);
    assert.deepEqual([await store.pending(), await store.log(session.id)], [[], []]);
    await assert.rejects(session.status(), /has no session/);
    assert.notEqual((await session.handle(call('b', 'search'))).decision, 'allow');
  });
}

describe('the memory store', () => contract(() => new MemoryStore()));

test('a store that fails denies, and an output that it cannot record is not lost', async () => {
  const store = new MemoryStore();
  const session = await policy.storedSession(store);
  const outcome = await session.run({ tool: 'search', args: {} }, () => {
    store.transact = () => Promise.reject(new Error('disk on fire'));
    return 'found';
  });
  assert.deepEqual([outcome.output, gist(outcome.receipt)], ['found', 'error store']);
  await assert.rejects(session.wrap('search', neverRuns)({}), {
    name: 'DeniedError',
    message: /disk on fire/,
  });
  await assert.rejects(policy.storedSession(store), { code: 'store' });
});

test('a store that takes no lock may read again after a stale miss', async () => {
  const store = new MemoryStore();
  const session = await policy.storedSession(store);
  const transact = store.transact.bind(store);
  store.transact = (id, step) => step(undefined) ?? transact(id, step);
  assert.equal((await session.send(call('a', 'search'))).decision, 'allow');
});

test('resuming and explaining only read', async () => {
  const store = new MemoryStore();
  const { id } = await policy.storedSession(store);
  store.transact = neverRuns;
  const session = await policy.resume(store, id);
  assert.equal((await session.explain({ tool: 'search', args: {} })).decision.decision, 'allow');
});

test('a store that takes no lock may try an event again', async () => {
  const limited = loadPolicy('{ extends: full-auto, limits: [{ match: tool(pay), max: 1 }] }');
  const store = new MemoryStore();
  const session = await limited.storedSession(store, { id: 's' });
  store.transact = async (id, step) => {
    delete store.transact;
    step((await store.session(id)).snapshot);
    await (await limited.resume(store, id)).send(call('rival', 'pay'));
    return store.transact(id, step);
  };
  const { decision } = await session.run({ tool: 'pay', args: {} }, neverRuns);
  assert.equal(gist(decision), 'deny usage_limit');
});

onPostgres((emptyDatabase, server) => {
  const open = async (t, url) => connect(t, url ?? (await emptyDatabase()));

  contract(open);

  test('workers that start together make the schema once', async (t) => {
    const url = await emptyDatabase();
    await Promise.all(
      Array.from({ length: 8 }, async () => policy.storedSession(await open(t, url))),
    );
    assert.equal((await sql(url, 'SELECT FROM toolgate_sessions')).rowCount, 8);
  });

  test('a wrapper of `transact` sees every event, beside a store that has none', async (t) => {
    const url = await emptyDatabase();
    let events = 0;
    const counting = new Proxy(await open(t, url), {
      get:
        (store, method) =>
        (...given) => {
          if (method === 'transact') events++;
          return store[method](...given);
        },
    });
    const plain = await policy.storedSession(await open(t, url), { id: 's' });
    const { request } = await plain.send(call('a', 'refund'));
    const counted = await policy.resume(counting, 's');
    events = 0;
    await counted.send(call('b', 'refund'));
    assert.equal(
      gist(await plain.send({ event: 'resolve', request, approve: true })),
      'allow approved',
    );
    assert.deepEqual([events, (await counting.pending()).map(({ call }) => call.id)], [1, ['b']]);
  });

  test('a newer schema is refused', async (t) => {
    const url = await emptyDatabase();
    await (await open(t, url)).pending();
    await sql(url, 'UPDATE toolgate_schema SET version = 4');
    await assert.rejects((await open(t, url)).pending(), { code: 'store', message: /version 4/ });
  });

  test("the time is the database's", async (t) => {
    const session = await policy.storedSession(await open(t), { clock: () => 9e15 });
    await session.send(call('a', 'refund'));
    assert.ok(Math.abs((await session.pending())[0].at - Date.now()) < 3_600_000);
  });

  test("a pool of the caller's stays open", async () => {
    const pool = new pg.Pool({ connectionString: await emptyDatabase(), max: 1 });
    const store = new PostgresStore(pool);
    await policy.storedSession(store);
    await store.close();
    assert.equal((await pool.query('SELECT FROM toolgate_log')).rowCount, 1);
    await pool.end();
  });

  test('the state does not move when its log row cannot be written', async (t) => {
    const url = await emptyDatabase();
    const session = await policy.storedSession(await open(t, url));
    const snapshot = await session.snapshot();
    await sql(url, 'ALTER TABLE toolgate_log ADD CHECK (seq < 2)');
    assert.equal(gist(await session.handle(call('a', 'search'))), 'deny gate_error');
    assert.equal(await session.snapshot(), snapshot);
  });

  test('nothing is allowed while the database is down, and nothing answered is lost', async (t) => {
    const session = await policy.storedSession(await open(t));
    const search = (id) => session.handle(call(id, 'search', { id })).then(gist);
    assert.equal(await search('a'), 'allow below_threshold');
    server().crash();
    assert.deepEqual(
      [await search('b'), await search('c')],
      ['deny gate_error', 'deny gate_error'],
    );
    server().start();
    assert.equal(await search('d'), 'allow below_threshold');
    assert.equal((await session.status()).agents[0].totals.calls, 2);
  });
});

test('whoever takes up a session hears that its replaced policy has lapsed', async (t) => {
  const printed = t.mock.method(console, 'warn', () => {});
  const store = new MemoryStore();
  const first = await loadPolicy('extends: full-auto').storedSession(store, { id: 's' });
  assert.equal((await loadPolicy('extends: full-auto').resume(store, 's')).warning, undefined);
  await first.replacePolicy(loadPolicy('deny: [tool(a)]'));

  const deployed = loadPolicy('extends: trusted');
  assert.match((await deployed.storedSession(store, { id: 's' })).warning, /no longer holds/);
  assert.match((await deployed.resume(store, 's')).warning, /no longer holds/);
  assert.equal(printed.mock.callCount(), 1);
  assert.match(printed.mock.calls[0].arguments[0], /"s".*no longer holds/);
});
