// Requests across sessions: who may answer, how they are listed, and how they end.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Fleet, loadPolicy } from 'toolgate';
import { onEachStore, pagesOf, reopen } from './each-store.js';
import { call, gist, neverRuns, TOOLS } from './support.js';

const policy = loadPolicy(`
approval: { default_role: staff }
ask: [{ match: tool(wire), approver: finance }]
${TOOLS}`);
const hasty = loadPolicy(`approval: { timeout: 1ms }${TOOLS}`);
const approval = (request, more) => ({
  event: 'resolve',
  request,
  approve: true,
  role: 'staff',
  ...more,
});
const idsOf = (requests) => requests.map(({ call }) => call.id);

onEachStore((open) => {
  test('an ask that names no role has the default one, so the person chatting cannot approve', async (t) => {
    const session = await policy.storedSession(await open(t));
    const { request, role } = await session.send(call('a', 'refund'));
    assert.deepEqual([role, (await session.send(call('b', 'wire'))).role], ['staff', 'finance']);
    for (const role of [undefined, 'finance']) {
      await assert.rejects(session.send(approval(request, { role })), { code: 'role_required' });
    }
    assert.equal(gist(await session.send(approval(request))), 'allow approved');
  });

  test('the queue is filtered by role and label, and its pages hold each request once', async (t) => {
    const store = await open(t);
    // In memory they all have one time, and these ids sort differently in UTF-8 and UTF-16.
    for (const id of ['a', '😀', '\uffee']) {
      const session = await policy.storedSession(store, { id, labels: { id }, clock: () => 5 });
      for (const n of [1, 2, 3])
        await session.send(call(`${id}${n}`, n === 3 ? 'wire' : 'refund', { n }));
    }
    assert.deepEqual(idsOf(await store.pending({ role: 'finance', labels: { id: 'a' } })), ['a3']);
    assert.deepEqual(await store.pending({ role: "nobody\0'" }), []);
    const pages = await pagesOf((query) => store.pending(query), { role: 'staff', limit: 4 });
    assert.deepEqual(
      pages.map((page) => page.length),
      [4, 2],
    );
    assert.deepEqual(
      idsOf(pages.flat()).sort(),
      idsOf(await store.pending({ role: 'staff' })).sort(),
    );
  });

  test('a page goes on after a request that has been answered meanwhile', async (t) => {
    const store = await open(t);
    const session = await policy.storedSession(store);
    for (const id of ['a', 'b', 'c']) await session.send(call(id, 'refund', { id }));
    const [first, ...rest] = await store.pending({ limit: 3 });
    await session.send(approval(first.request));
    assert.deepEqual(await store.pending({ after: first }), rest);
  });

  test('a filter that makes no sense is refused, rather than show everything', async (t) => {
    const store = await open(t);
    const bad = [
      { role: undefined },
      { role: null },
      { role: 7 },
      { role: 'staff', tenant: 'acme' },
      { request: null },
      { state: 'done' },
      { limit: -1 },
      { after: {} },
      { after: { at: 1 } },
      { after: 'token' },
    ];
    for (const filter of bad) {
      await assert.rejects(store.pending(filter), { code: 'bad_argument' }, JSON.stringify(filter));
    }
  });

  test('of two approvers one wins, and the other is told who answered', async (t) => {
    const store = await open(t);
    const { request } = await (await policy.storedSession(store, { id: 's' })).send(
      call('a', 'refund'),
    );
    const desks = ['desk 1', 'desk 2'];
    const answers = await Promise.all(
      desks.map(async (by) =>
        (await new Fleet(reopen(t, store)).resume('s')).handle(approval(request, { by })),
      ),
    );
    assert.deepEqual(answers.map(gist).sort(), ['allow approved', 'error unknown_request']);
    const winner = desks[answers.findIndex(({ decision }) => decision)];
    assert.match(answers.find(({ error }) => error).error.message, new RegExp(winner));
  });

  test('an answer after the time is up approves nothing', async (t) => {
    const store = await open(t);
    const session = await hasty.storedSession(store);
    const { request } = await session.send(call('a', 'refund'));
    await setTimeout(10);
    const [waiting] = await store.pending({ state: 'overdue' });
    assert.equal(gist(await session.send(approval(request))), 'deny expired');
    assert.equal((await session.finish(waiting, neverRuns)).status, 'denied');
    assert.deepEqual(await store.pending({ state: 'approved' }), []);
  });

  test('an approved call is listed as it was edited, and racing workers run it once', async (t) => {
    const store = await open(t);
    const session = await policy.storedSession(store);
    const { request } = await session.send(call('a', 'refund', { amount: 90 }));
    await session.send(approval(request, { args: { amount: 20 }, by: 'desk 1' }));
    assert.deepEqual(await store.pending(), []);
    const [approved, ...others] = await store.pending({ state: 'approved', role: 'staff' });
    assert.deepEqual([approved.call.args, others], [{ amount: 20 }, []]);

    const ran = [];
    const finish = async () => {
      const worker = await new Fleet(reopen(t, store)).resume(approved.session);
      return (await worker.finish(approved, (args) => ran.push(args))).status;
    };
    assert.deepEqual((await Promise.all([finish(), finish(), finish()])).sort(), [
      'denied',
      'denied',
      'done',
    ]);
    assert.equal(await finish(), 'denied');
    assert.deepEqual(ran, [{ amount: 20 }]);
    assert.deepEqual([await store.pending({ state: 'approved' }), await store.pending()], [[], []]);
    const outcomes = await session.outcomes();
    assert.deepEqual(
      outcomes.map(({ state, by, edited }) => [state, by, edited]),
      [['done', 'desk 1', true]],
    );
  });

  test('finishing runs neither a call that still waits nor other arguments', async (t) => {
    const store = await open(t);
    const session = await policy.storedSession(store);
    const { request } = await session.send(call('a', 'refund', { amount: 5 }));
    const [waiting] = await store.pending();
    assert.equal((await session.finish(waiting, neverRuns)).status, 'denied');
    assert.deepEqual(idsOf(await store.pending()), ['a']);
    await session.send(approval(request));
    const changed = { ...waiting, call: { ...waiting.call, args: { amount: 500 } } };
    assert.equal((await session.finish(changed, neverRuns)).status, 'denied');
  });

  test('finishing a call that is over leaves alone a later one with its id', async (t) => {
    const store = await open(t);
    const session = await policy.storedSession(store);
    const approve = async (amount) => {
      await session.send(approval((await session.send(call('a', 'refund', { amount }))).request));
      return (await store.pending({ state: 'approved' }))[0];
    };
    const first = await approve(500);
    await session.finish(first, () => 'paid');
    const second = await approve(460);
    assert.equal((await session.finish(first, neverRuns)).status, 'denied');
    assert.equal((await session.finish(second, ({ amount }) => amount)).output, 460);
  });

  test('finishing needs fresh facts where the policy reads them', async (t) => {
    const store = await open(t);
    const wary = loadPolicy(
      `deny: [{ match: tool(refund), when: { $facts.refunded: { eq: true } } }]${TOOLS}`,
    );
    const session = await wary.storedSession(store);
    const facts = { refunded: false };
    const { request } = await session.send({ ...call('a', 'refund'), facts });
    await session.send(approval(request, { facts }));
    const [approved] = await store.pending({ state: 'approved' });
    await assert.rejects(session.finish(approved, neverRuns), {
      code: 'bad_argument',
      message: /facts/,
    });
    const outcome = await session.finish(approved, neverRuns, {
      facts: () => ({ refunded: true }),
    });
    assert.equal(gist(outcome.decision), 'deny deny_rule');
    assert.deepEqual(await store.pending({ state: 'approved' }), []);
  });

  test('sweepers that race end each overdue request once, over several pages, and no other', async (t) => {
    const store = await open(t);
    await (await policy.storedSession(store)).send(call('patient', 'refund'));
    const ask = async () => (await hasty.storedSession(store)).send(call('a', 'refund'));
    await Promise.all(Array.from({ length: 105 }, ask));
    await setTimeout(10);
    const heard = [];
    const sweep = () =>
      new Fleet(reopen(t, store), { onRequest: ({ change }) => heard.push(change) }).expire();
    const [first, second] = await Promise.all([sweep(), sweep()]);
    assert.deepEqual([first + second, heard], [105, Array(105).fill('expired')]);
    assert.deepEqual(
      [await store.pending({ state: 'overdue' }), idsOf(await store.pending())],
      [[], ['patient']],
    );
  });

  test("a sweep ends a sub-agent's request, and one in a session that is stopped", async (t) => {
    const store = await open(t);
    const fleet = new Fleet(store);
    const session = await hasty.storedSession(store);
    await session.send({ event: 'spawn', child: 'helper' });
    await session.send({ ...call('a', 'refund'), agent: 'helper' });
    await fleet.stop({});
    await setTimeout(10);
    assert.deepEqual([await fleet.expire(), await store.pending({ state: 'overdue' })], [1, []]);
  });

  test('the next turn ends an overdue request, and tells the model', async (t) => {
    const store = await open(t);
    const session = await hasty.storedSession(store);
    await session.send(call('a', 'refund'));
    await setTimeout(10);
    assert.deepEqual(idsOf(await store.pending({ state: 'overdue' })), ['a']);
    assert.match((await session.send({ event: 'turn' })).warning, /refund/);
    assert.equal(await new Fleet(store).expire(), 0);
  });
});
