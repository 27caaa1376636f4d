// What `onDecision` and `onRequest` hear, and when.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { loadPolicy } from 'toolgate';
import { connect, onEachStore, onPostgres, reopen, sql } from './each-store.js';
import { call, gist, TOOLS } from './support.js';

const policy = loadPolicy(TOOLS);

/** `begin` starts a session under a policy, with some options. */
function contract(begin) {
  test('a request is heard when it is made, answered and withdrawn', async (t) => {
    const heard = [];
    const session = await begin(t, policy, {
      id: 's',
      labels: { team: 'a' },
      onRequest: (news) => heard.push(news),
    });
    const { request } = await session.send(call('a', 'refund', { amount: 5 }));
    await session.send(call('a', 'refund', { amount: 5 }));
    await session.send({ event: 'resolve', request, approve: false, by: 'desk 1' });
    await session.send(call('b', 'refund'));
    await session.send({ event: 'result', id: 'b', cancelled: true });
    assert.deepEqual(
      heard.map(({ change, pending, outcome }) => [change, pending.call.id, outcome?.state]),
      [
        ['made', 'a', undefined],
        ['answered', 'a', 'refused'],
        ['made', 'b', undefined],
        ['withdrawn', 'b', 'cancelled'],
      ],
    );
    const [made, answered] = heard;
    assert.deepEqual(
      [made.session, made.labels, made.pending.request, answered.outcome.by],
      ['s', { team: 'a' }, request, 'desk 1'],
    );
  });

  test('a request whose approver is silent is heard to expire', async (t) => {
    const heard = [];
    const session = await begin(t, loadPolicy(`approval: { timeout: 20ms }${TOOLS}`), {
      approver: () => new Promise(() => {}),
      onRequest: ({ change }) => heard.push(change),
    });
    await session.run({ tool: 'refund', args: {} }, () => {});
    assert.deepEqual(heard, ['made', 'expired']);
  });

  test('each verdict is heard once, though its event is sent again with its key', async (t) => {
    const heard = [];
    const onDecision = ({ event, tool, decision }) => heard.push([event, tool, decision.decision]);
    const session = await begin(t, policy, { onDecision });
    await session.send({ event: 'turn' });
    await session.handle({ ...call('a', 'search'), key: 'k' });
    await session.handle({ ...call('a', 'search'), key: 'k' });
    await session.explain({ tool: 'refund' });
    assert.deepEqual(heard, [
      ['turn', undefined, 'allow'],
      ['call', 'search', 'allow'],
    ]);
  });

  test('a listener that throws, rejects or hangs changes nothing', async (t) => {
    const printed = t.mock.method(console, 'error', () => {});
    const broken = [
      () => assert.fail('thrown'),
      () => Promise.reject(new Error('rejected')),
      () => new Promise(() => {}),
    ];
    for (const listener of broken) {
      const session = await begin(t, policy, {
        onDecision: listener,
        onRequest: listener,
        approver: () => true,
      });
      assert.equal(await session.wrap('refund', () => 'refunded')({}), 'refunded');
    }
    await setTimeout(0);
    const messages = new Set(printed.mock.calls.map((it) => it.arguments[1].message));
    assert.deepEqual([...messages], ['thrown', 'rejected']);
  });

  test('a listener may answer the request that it hears of', async (t) => {
    let answered;
    const session = await begin(t, policy, {
      onRequest({ change, pending: { request } }) {
        if (change === 'made')
          answered = session.send({ event: 'resolve', request, approve: true });
      },
    });
    assert.equal((await session.send(call('a', 'refund'))).decision, 'ask');
    assert.equal(gist(await answered), 'allow approved');
  });
}

contract((_, policy, options) => policy.session(options));

onEachStore((open) => {
  contract(async (t, policy, options) => policy.storedSession(await open(t), options));

  test('another worker can find a request as soon as it is heard of', async (t) => {
    const store = await open(t);
    const other = reopen(t, store);
    await other.pending();
    let found;
    const onRequest = ({ pending: { request } }) => (found = other.pending({ request }));
    await (await policy.storedSession(store, { onRequest })).send(call('a', 'refund'));
    assert.equal((await found).length, 1);
  });
});

onPostgres((emptyDatabase) => {
  test('nothing is heard of an event whose commit fails', async (t) => {
    const url = await emptyDatabase();
    const listener = t.mock.fn();
    const session = await policy.storedSession(connect(t, url), {
      onDecision: listener,
      onRequest: listener,
    });
    // A deferred constraint lets every statement through, and fails the commit itself.
    await sql(url, 'ALTER TABLE toolgate_log ADD UNIQUE (session) DEFERRABLE INITIALLY DEFERRED');
    assert.equal(gist(await session.send(call('a', 'refund'))), 'deny gate_error');
    assert.equal(listener.mock.callCount(), 0);
  });
});
