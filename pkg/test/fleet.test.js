// One store under several policies: plans, deploys, rollouts, candidates, stops and stored profiles.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Fleet, loadPolicy, parseLogLine } from 'toolgate';
import { onEachStore, reopen } from './each-store.js';
import { call, gist, neverRuns, TOOLS } from './support.js';
import { verifyStore } from './verify.js';

const plan = (name, most) =>
  loadPolicy(`
name: ${name}
deny: [{ id: too-much, match: tool(refund), when: { amount: { gt: ${most} } } }]
${TOOLS}`);
const [free, pro] = [plan('free', 10), plan('pro', 1000)];
const noSearch = loadPolicy(`deny: [{ id: no-search, match: tool(search) }]${TOOLS}`);

let serial = 0;
const search = async (session) =>
  gist(await session.send(call(`${++serial}`, 'search', { serial })));
const tenants = (store, ...names) =>
  Promise.all(names.map((tenant) => free.storedSession(store, { labels: { tenant } })));
const ALLOWED = 'allow below_threshold';

onEachStore((open) => {
  test('an approver with no policy judges each session by its own plan', async (t) => {
    const store = await open(t);
    for (const policy of [free, pro]) {
      const session = await policy.storedSession(store, { id: policy.profile.name });
      await session.send(call('a', 'refund', { amount: 5 }));
    }
    const fleet = new Fleet(reopen(t, store));
    const answers = {};
    for (const { session: id, request } of await store.pending()) {
      const session = await fleet.resume(id);
      assert.equal(session.warning, undefined);
      answers[id] = gist(
        await session.send({ event: 'resolve', request, approve: true, args: { amount: 500 } }),
      );
    }
    assert.deepEqual(answers, { free: 'deny deny_rule', pro: 'allow approved' });
    await assert.rejects(fleet.resume('typo'), { code: 'store', message: /no session/ });
  });

  test('resuming under another plan warns, and by itself changes nothing', async (t) => {
    const printed = t.mock.method(console, 'warn', () => {});
    const store = await open(t);
    await free.storedSession(store, { id: 's' });
    assert.equal((await free.resume(store, 's')).warning, undefined);
    assert.match((await pro.resume(store, 's')).warning, /policy/);
    assert.ok(printed.mock.callCount() <= 1);
    const session = await new Fleet(store).resume('s');
    assert.equal(gist(await session.send(call('a', 'refund', { amount: 500 }))), 'deny deny_rule');
  });

  test('logs verify across plans, a deploy, a rollout, a stop and shared counters', async (t) => {
    t.mock.method(console, 'warn', () => {});
    const store = await open(t);
    const fleet = new Fleet(store);
    const deployed = loadPolicy(
      `limits: [{ match: tool(search), max: 1, per: month, by: $user }]${TOOLS}`,
    );
    for (const policy of [free, pro]) {
      const options = { id: policy.profile.name, vars: { user: 'a' } };
      await (await policy.storedSession(store, options)).send(call('a', 'refund', { amount: 500 }));
      await search(await deployed.storedSession(store, options));
    }
    await fleet.rollOut({}, noSearch);
    await search(await fleet.resume('free'));
    await fleet.stop({});
    await search(await fleet.resume('pro'));

    const { lines, reproduced, anchored, faults } = await verifyStore(store, deployed);
    assert.deepEqual(
      { reproduced, anchored, faults },
      { reproduced: lines, anchored: 2, faults: [] },
    );
    const tampered = await verifyStore(store, deployed, (text) =>
      text.replace('"amount":500', '"amount":5'),
    );
    assert.ok(tampered.failed > 0);
  });

  test('a rollout holds for its labels from the next event, the narrowest wins, and it can be ended', async (t) => {
    const store = await open(t);
    const fleet = new Fleet(reopen(t, store));
    const sessions = await tenants(store, 'a', 'b');
    const searches = () => Promise.all(sessions.map(search));
    await fleet.rollOut({ tenant: 'a' }, noSearch);
    assert.deepEqual(await searches(), ['deny deny_rule', ALLOWED]);
    assert.equal(await search((await tenants(store, 'a'))[0]), 'deny deny_rule');
    await fleet.rollOut({}, pro);
    assert.deepEqual(await searches(), ['deny deny_rule', ALLOWED]);
    await fleet.endRollout({ tenant: 'a' });
    assert.deepEqual(await searches(), [ALLOWED, ALLOWED]);
    assert.deepEqual(
      (await fleet.state()).rollouts.map(({ name }) => name),
      ['pro'],
    );
    await assert.rejects(fleet.endRollout({ tenant: 'a' }), { name: 'ToolgateError' });
  });

  test("an approver is back under a session's own plan once a rollout has ended", async (t) => {
    const store = await open(t);
    const fleet = new Fleet(store);
    const [session] = await tenants(store, 'a');
    await fleet.rollOut({}, noSearch);
    await search(session);
    await fleet.endRollout({});
    assert.equal(await search(await fleet.resume(session.id)), ALLOWED);
  });

  test('a candidate decides nothing, and a search finds where it differs', async (t) => {
    const store = await open(t);
    const fleet = new Fleet(store);
    const [tried, other] = await tenants(store, 'a', 'b');
    await fleet.tryCandidate({ tenant: 'a' }, noSearch);
    assert.deepEqual([await search(tried), await search(other)], [ALLOWED, ALLOWED]);
    await tried.send(call('same', 'refund', { amount: 1 }));
    await fleet.endCandidate({ tenant: 'a' });
    await search(tried);

    const [found, ...others] = await store.search({ differs: true });
    const { decision, rule } = parseLogLine(found.line).candidate;
    assert.deepEqual([found.session, decision, rule, others], [tried.id, 'deny', 'no-search', []]);
    assert.deepEqual((await verifyStore(store, free)).faults, []);
  });

  test("a stop halts a tenant's turns, calls and sub-agents, and keeps its requests until it is lifted", async (t) => {
    const store = await open(t);
    const fleet = new Fleet(reopen(t, store));
    const [stopped, other] = await tenants(store, 'a', 'b');
    const { request } = await stopped.send(call('a', 'refund', { amount: 1 }));
    await fleet.stop({ tenant: 'a' }, 'Unpaid invoice.');

    for (const event of [{ event: 'turn' }, call('b', 'search'), { event: 'spawn', child: 'c' }]) {
      const answer = await stopped.send(event);
      assert.equal(gist(answer), 'stop halted');
      assert.match(answer.reason, /Unpaid invoice/);
      assert.doesNotMatch(answer.user_message, /Unpaid/);
    }
    assert.equal(await search(other), ALLOWED);
    const approval = { event: 'resolve', request, approve: true };
    assert.equal(gist(await stopped.send(approval)), 'stop halted');
    assert.equal((await store.pending()).length, 1);

    await assert.rejects(fleet.liftStop({}), { name: 'ToolgateError' });
    assert.deepEqual((await fleet.liftStop({ tenant: 'a' })).stops, []);
    assert.equal(gist(await stopped.send(approval)), 'allow approved');
  });

  test('a call that was approved before a stop runs only after it', async (t) => {
    const store = await open(t);
    const fleet = new Fleet(store);
    const [session] = await tenants(store, 'a');
    const { request } = await session.send(call('a', 'refund', { amount: 1 }));
    await session.send({ event: 'resolve', request, approve: true });
    await fleet.stop({});
    const [approved] = await store.pending({ state: 'approved' });
    assert.equal(gist((await session.finish(approved, neverRuns)).decision), 'stop halted');
    await fleet.liftStop({});
    assert.equal((await session.finish(approved, () => 1)).status, 'done');
  });

  test('stops that are made at once are all kept, and a label that is undefined stops nobody', async (t) => {
    const store = await open(t);
    await Promise.all([1, 2, 3, 4].map((tenant) => new Fleet(reopen(t, store)).stop({ tenant })));
    const fleet = new Fleet(store);
    await assert.rejects(fleet.stop({ tenant: undefined }), { code: 'bad_argument' });
    await assert.rejects(fleet.stop(), { code: 'bad_argument' });
    assert.equal((await fleet.state()).stops.length, 4);
  });

  test('a session leaves shadow mode for every worker', async (t) => {
    const store = await open(t);
    const session = await noSearch.storedSession(store, { shadow: true });
    assert.equal(await search(session), 'allow deny_rule');
    await (await new Fleet(reopen(t, store)).resume(session.id)).send({
      event: 'shadow',
      on: false,
    });
    assert.equal(await search(session), 'deny deny_rule');
    assert.equal(
      await search(await noSearch.storedSession(store, { id: session.id, shadow: true })),
      'deny deny_rule',
    );
    assert.equal((await store.search({ verdict: 'deny' })).length, 3);
  });

  test('a sub-agent takes a stored profile, and keeps it when that changes', async (t) => {
    const store = await open(t);
    const { profiles } = new Fleet(reopen(t, store));
    await profiles.create({ name: 'blind', deny: ['tool(search)'] });
    const [session] = await tenants(store, 'a');
    const spawn = (child, profile = 'blind') => session.send({ event: 'spawn', child, profile });
    const searchAs = async (agent) =>
      (await session.send({ ...call(`${++serial}`, 'search'), agent })).decision;
    await spawn('early');
    await profiles.update({ name: 'blind', extends: 'full-auto' });
    await spawn('late');
    await profiles.delete('blind');
    assert.deepEqual(
      [await searchAs('early'), await searchAs('late'), await searchAs('root')],
      ['deny', 'allow', 'allow'],
    );
    await assert.rejects(spawn('third'), { message: /blind/ });
    const { lines, reproduced } = await verifyStore(store, free);
    assert.equal(reproduced, lines);
  });

  test("a store of one's own has no fleet, and says so", async (t) => {
    const store = await open(t);
    assert.throws(() => new Fleet({ transact: store.transact.bind(store) }), {
      code: 'store',
      message: /built-in/,
    });
  });
});
