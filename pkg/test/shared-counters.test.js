// Limits and budgets that sessions share.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadPolicy, MemoryStore, NothingDoneError } from 'toolgate';
import { onEachStore, reopen } from './each-store.js';
import { call, gist, neverRuns } from './support.js';

const capped = (max, more = '') =>
  loadPolicy(`
extends: full-auto
limits: [{ id: refunds, match: tool(refund), sum: amount, max: ${max}, per: month, by: $customer }]
${more}`);
const policy = capped(100);
const budgeted = loadPolicy(`
extends: full-auto
budgets: [{ by: $tenant, cost: $cap, per: month }]
prices: { small: { input: 1, output: 2 } }`);

let serial = 0;
const refund = (session, amount, tool = () => 'refunded') =>
  session.run({ tool: 'refund', args: { amount, order: serial++ } }, tool);
const verdictOn = async (session, amount) => (await refund(session, amount)).decision.decision;
const usedBy = async (store, customer) =>
  Number((await policy.usage(store, { vars: { customer } }))[0].used);

onEachStore((open) => {
  const sessionOf = (store, customer, options) =>
    policy.storedSession(store, { vars: { customer }, ...options });

  test("a customer's sessions share a cap, and another customer has their own", async (t) => {
    const store = await open(t);
    assert.equal(await verdictOn(await sessionOf(store, 'a'), 70), 'allow');
    const { decision } = await refund(await sessionOf(reopen(t, store), 'a'), 31, neverRuns);
    assert.deepEqual([gist(decision), decision.rule], ['deny usage_limit', 'refunds']);
    assert.doesNotMatch(decision.user_message, /refunds|100/);
    assert.equal(await verdictOn(await sessionOf(store, 'a'), 30), 'allow');
    assert.equal(await verdictOn(await sessionOf(store, "a\0'; --"), 100), 'allow');
  });

  test('a cap is exact when workers race', async (t) => {
    const store = await open(t);
    let paid = 0;
    const work = async () => {
      const session = await sessionOf(reopen(t, store), 'a');
      await Promise.all(Array.from({ length: 8 }, () => refund(session, 3, () => (paid += 3))));
    };
    await Promise.all(Array.from({ length: 8 }, work));
    assert.deepEqual([paid, await usedBy(store, 'a')], [99, 99]);
  });

  test('calls that take two counters in opposite orders do not deadlock', async (t) => {
    const store = await open(t);
    const limits = ['from', 'to'].map((name) => ({
      id: name,
      match: 'tool(refund)',
      max: 20,
      per: 'month',
      by: `$${name}`,
    }));
    const work = async (order) => {
      const both = loadPolicy({ extends: 'full-auto', limits: order });
      const session = await both.storedSession(reopen(t, store), { vars: { from: 'a', to: 'b' } });
      return Promise.all(Array.from({ length: 15 }, () => refund(session, 1)));
    };
    const outcomes = (await Promise.all([limits, limits.toReversed()].map(work))).flat();
    const refusals = outcomes.filter(({ status }) => status === 'denied');
    assert.deepEqual(
      refusals.map(({ decision }) => decision.code),
      Array(10).fill('usage_limit'),
    );
  });

  test('approvals that race cannot pass the cap together', async (t) => {
    const store = await open(t);
    const asking = capped(100, 'ask: [tool(refund)]');
    const work = async () => {
      const options = { vars: { customer: 'a' }, approver: () => true };
      return verdictOn(await asking.storedSession(reopen(t, store), options), 60);
    };
    assert.deepEqual((await Promise.all([work(), work(), work()])).sort(), [
      'allow',
      'deny',
      'deny',
    ]);
    assert.equal(await usedBy(store, 'a'), 60);
  });

  test('a refused call takes nothing', async (t) => {
    const store = await open(t);
    const options = { vars: { customer: 'a' }, approver: () => false };
    await refund(
      await capped(100, 'ask: [tool(refund)]').storedSession(store, options),
      60,
      neverRuns,
    );
    assert.equal(await usedBy(store, 'a'), 0);
  });

  test('a cap may be a var, which an event changes without losing the count', async (t) => {
    const session = await capped('$cap').storedSession(await open(t), {
      vars: { customer: 'a', cap: 10 },
    });
    assert.deepEqual(
      [await verdictOn(session, 10), await verdictOn(session, 5)],
      ['allow', 'deny'],
    );
    await session.send({ event: 'vars', vars: { cap: 15 } });
    assert.deepEqual([await verdictOn(session, 5), await verdictOn(session, 1)], ['allow', 'deny']);
  });

  test('a var that is missing or is no amount is a refusal that names it', async (t) => {
    const store = await open(t);
    for (const [vars, named] of [
      [{ cap: 9 }, /customer/],
      [{ customer: 'a' }, /cap/],
      [{ customer: 'a', cap: 'lots' }, /cap/],
    ]) {
      const session = await capped('$cap').storedSession(store, { vars });
      const { decision } = await refund(session, 1, neverRuns);
      assert.equal(gist(decision), 'deny cannot_count');
      assert.match(decision.reason, named);
      assert.equal((await session.send(call('other', 'search'))).decision, 'allow');
    }
  });

  test('a var that is taken away is missing', async (t) => {
    const session = await sessionOf(await open(t), 'a');
    await session.send({ event: 'vars', vars: { customer: null } });
    assert.equal(gist((await refund(session, 1, neverRuns)).decision), 'deny cannot_count');
  });

  test("a store of one's own refuses rather than count alone", async (t) => {
    const inner = await open(t);
    const own = { transact: inner.transact.bind(inner), session: inner.session.bind(inner) };
    const { decision } = await refund(await sessionOf(own, 'a'), 1, neverRuns);
    assert.equal(gist(decision), 'deny cannot_count');
    assert.match(decision.reason, /store/);
  });

  test('usage is the same from a session and without one, and reading it makes none', async (t) => {
    const store = await open(t);
    const session = await sessionOf(store, 'a');
    await refund(session, 12.5);
    const usage = await session.usage();
    const [{ id, used, max, left, resets_at }] = usage;
    assert.deepEqual([id, ...[used, max, left].map(Number)], ['refunds', 12.5, 100, 87.5]);
    assert.match(new Date(resets_at).toISOString(), /-01T00:00:00.000Z$/);
    assert.deepEqual(await policy.usage(store, { vars: { customer: 'a' } }), usage);
    assert.deepEqual(await policy.usage(store, {}), []);
    assert.deepEqual(await store.sessions(), [session.id]);
  });

  test('a tool that did nothing gives its amount back, and any other failure keeps it', async (t) => {
    const store = await open(t);
    const session = await sessionOf(store, 'a');
    const error = new NothingDoneError('The order is unknown.');
    const outcome = await refund(session, 80, () => Promise.reject(error));
    assert.deepEqual([outcome.status, outcome.error, outcome.receipt.ok], ['failed', error, true]);
    assert.equal(await usedBy(store, 'a'), 0);
    await refund(session, 80, () => Promise.reject(new Error('Timed out.')));
    assert.equal(await usedBy(store, 'a'), 80);
  });

  test('an amount goes back to the customer that it was taken from', async (t) => {
    const store = await open(t);
    await refund(await sessionOf(store, 'b'), 50);
    const session = await sessionOf(store, 'a');
    await refund(session, 30, async () => {
      await session.send({ event: 'vars', vars: { customer: 'b' } });
      throw new NothingDoneError();
    });
    assert.deepEqual([await usedBy(store, 'a'), await usedBy(store, 'b')], [0, 50]);
  });

  test('a count outlives its sessions, and a change of the cap', async (t) => {
    const store = await open(t);
    await refund(await sessionOf(store, 'a', { labels: { user: 'a' } }), 100);
    await store.delete({ user: 'a' });
    await store.prune(0);
    const raised = await capped(110).storedSession(store, { vars: { customer: 'a' } });
    assert.deepEqual([await verdictOn(raised, 11), await verdictOn(raised, 10)], ['deny', 'allow']);
  });

  test("a tenant's budget stops all its sessions, and no other tenant's", async (t) => {
    const store = await open(t);
    const begin = (tenant) =>
      budgeted.storedSession(reopen(t, store), { vars: { tenant, cap: 3 } });
    const [spender, aside, idle, other] = await Promise.all(['a', 'a', 'a', 'b'].map(begin));
    const response = { event: 'response', model: 'small', usage: { output_tokens: 1e6 } };
    await Promise.all([spender.send(response), aside.send({ ...response, aside: true })]);

    const turns = [spender, idle, await begin('a'), other].map((it) => it.send({ event: 'turn' }));
    assert.deepEqual((await Promise.all(turns)).map(gist), [
      ...Array(3).fill('stop cost_limit'),
      'allow within_limits',
    ]);
    assert.equal(Number((await idle.usage())[0].used), 4);
    await idle.send({ event: 'vars', vars: { cap: 10 } });
    assert.equal((await idle.send({ event: 'turn' })).decision, 'allow');
  });

  test('a budget whose tenant is not known allows no turn', async (t) => {
    const session = await budgeted.storedSession(await open(t), { vars: { cap: 3 } });
    assert.equal(gist(await session.send({ event: 'turn' })), 'stop cannot_count');
  });
});

test('a session that is in no store refuses rather than count alone', async () => {
  const { decision } = await refund(policy.session({ vars: { customer: 'a' } }), 1, neverRuns);
  assert.equal(gist(decision), 'deny cannot_count');
  assert.match(decision.reason, /store/);
});

test('a day ends at midnight in its own offset', async () => {
  const daily = loadPolicy(`
extends: full-auto
limits: [{ match: tool(refund), max: 1, per: day +02:00, by: $customer }]`);
  const store = new MemoryStore();
  const verdicts = [];
  for (const time of ['10:00', '21:59', '22:00']) {
    const clock = () => Date.parse(`2030-03-01T${time}Z`);
    verdicts.push(
      await verdictOn(await daily.storedSession(store, { vars: { customer: 'a' }, clock }), 1),
    );
  }
  assert.deepEqual(verdicts, ['allow', 'deny', 'allow']);
});
