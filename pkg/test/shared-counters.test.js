// Limits and budgets that sessions share.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Fleet, loadPolicy, MemoryStore, NothingDoneError } from 'toolgate';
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

  test('an approval that outlives its window counts against the one in which it runs', async (t) => {
    const store = await open(t);
    const brief = loadPolicy(`
ask: [tool(refund)]
limits: [{ match: tool(refund), sum: amount, max: 100, per: 1ms, by: $customer }]`);
    const session = await brief.storedSession(store, { vars: { customer: 'a' } });
    const { request } = await session.send(call('a', 'refund', { amount: 100 }));
    await session.send({ event: 'resolve', request, approve: true });
    await setTimeout(10);
    await session.replacePolicy(
      loadPolicy('limits: [{ match: tool(refund), sum: amount, max: 50 }]'),
    );
    const [approved] = await store.pending({ state: 'approved' });
    assert.equal(gist((await session.finish(approved, neverRuns)).decision), 'deny usage_limit');
  });

  test('a call that was allowed does not start once another session has spent the budget', async (t) => {
    const store = await open(t);
    const options = { vars: { tenant: 'acme', cap: 1 } };
    const session = await budgeted.storedSession(store, options);
    assert.equal((await session.send(call('a', 'refund'))).decision, 'allow');
    await (await budgeted.storedSession(store, options)).send({ event: 'response', cost: 1 });
    assert.equal(
      gist(await session.send({ ...call('a', 'refund'), claim: true })),
      'stop cost_limit',
    );
  });

  test('a call whose own cost takes the last of a budget can be claimed', async (t) => {
    const costly = capped(100, 'tools: { post: { cost: 1 } }\nbudgets: [{ by: $tenant, cost: 1 }]');
    const session = await costly.storedSession(await open(t), { vars: { tenant: 'a' } });
    const paid = call('a', 'post');
    assert.equal((await session.send(paid)).decision, 'allow');
    assert.equal((await session.send({ ...paid, claim: true })).decision, 'allow');
  });

  test('nobody is asked about an amount that is no number, or usage that has no price', async (t) => {
    const store = await open(t);
    const session = await sessionOf(store, 'a', { approver: () => true });
    assert.equal((await refund(session, '9,000', neverRuns)).decision.decision, 'deny');
    const chat = await budgeted.storedSession(store, { vars: { tenant: 'acme', cap: 1 } });
    await chat.send({ event: 'response', model: 'unlisted', usage: { input_tokens: 10 } });
    assert.equal((await chat.send({ event: 'turn' })).decision, 'stop');
  });

  test("a sub-agent's cap holds though its parent counts something else under that id", async (t) => {
    const store = await open(t);
    for (const [customer, measure] of [
      ['a', 'max: 100'],
      ['b', 'sum: order, max: 100000'],
    ]) {
      const limit = (rest) =>
        `{ extends: full-auto, limits: [{ id: refunds, match: tool(refund), ${rest}, per: month, by: $customer }] }`;
      const session = await loadPolicy(limit(measure)).storedSession(store, { vars: { customer } });
      await session.send({ event: 'spawn', child: 'x', profile: limit('sum: amount, max: 500') });
      const verdicts = [];
      for (const id of ['1', '2']) {
        const refund = call(id, 'refund', { amount: 400, order: 1 });
        verdicts.push((await session.send({ ...refund, agent: 'x' })).decision);
      }
      assert.deepEqual(verdicts, ['allow', 'deny'], measure);
    }
  });

  test('a candidate adds nothing to a count that the live policy goes by', async (t) => {
    const store = await open(t);
    const wider = loadPolicy(
      'limits: [{ id: refunds, match: tool(*), sum: amount, max: 100, per: month, by: $customer }]',
    );
    await new Fleet(store).tryCandidate({}, wider);
    await (await sessionOf(store, 'a')).send(call('a', 'credit', { amount: 100 }));
    assert.equal(await usedBy(store, 'a'), 0);
  });

  test('a call that a stop keeps from starting keeps no share of the cap, and no request', async (t) => {
    const store = await open(t);
    const fleet = new Fleet(store);
    const session = await sessionOf(store, 'a');
    const allowed = call('a', 'refund', { amount: 100 });
    await session.send(allowed);
    await fleet.stop({});
    assert.equal((await session.send({ ...allowed, claim: true })).code, 'halted');
    assert.equal(await usedBy(store, 'a'), 0);

    await fleet.liftStop({});
    const approver = () => fleet.stop({}).then(() => true);
    const asking = capped(100, 'ask: [tool(refund)]');
    const chat = await asking.storedSession(store, { vars: { customer: 'a' }, approver });
    assert.equal((await refund(chat, 10, neverRuns)).decision.code, 'halted');
    assert.deepEqual(await store.pending(), []);
  });

  test('opening a session with other vars or labels warns that it keeps its own', async (t) => {
    t.mock.method(console, 'warn', () => {});
    const store = await open(t);
    const warningFor = async (customer, labels) =>
      (await sessionOf(store, customer, { id: 's', labels })).warning;
    assert.equal(await warningFor('a'), undefined);
    assert.equal(await warningFor('a'), undefined);
    assert.match(await warningFor('b'), /the var `customer`/);
    assert.match(await warningFor('a', { tenant: 'acme' }), /the label `tenant`/);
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
