// Finding lines across a store's logs, and deleting sessions by label.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { loadPolicy, parseLogLine } from 'toolgate';
import { everythingIn, onEachStore, pagesOf } from './each-store.js';
import { call, TOOLS } from './support.js';

const policy = loadPolicy(`deny: [{ id: no-wipes, match: tool(wipe) }, tool(drop)]${TOOLS}`);
const idsOf = (lines) => lines.map(({ line }) => parseLogLine(line).event.id);

async function fill(store, options) {
  for (const tenant of ['acme', 'zenith']) {
    const session = await policy.storedSession(store, {
      id: tenant,
      labels: { tenant },
      ...options,
    });
    for (const tool of ['search', 'wipe', 'drop', 'refund']) {
      await setTimeout(2);
      await session.send(call(`${tenant} ${tool}`, tool, { note: 'a\0\\u0000' }));
    }
  }
  return store;
}

onEachStore((open) => {
  test('a number, true and false are the same labels as their texts, in searching and deleting', async (t) => {
    const store = await open(t);
    for (const [id, customer, paid] of [
      ['a', 7, true],
      ['b', '7', 'true'],
      ['c', '07', true],
      ['d', [7], true],
    ]) {
      const session = await policy.storedSession(store, { id, labels: { customer, paid } });
      await session.send(call(id, 'refund'));
    }
    for (const labels of [
      { customer: 7, paid: 'true' },
      { customer: '7', paid: true },
    ]) {
      assert.deepEqual(idsOf(await store.search({ labels, verdict: 'ask' })).sort(), ['a', 'b']);
    }
    assert.equal(await store.delete({ customer: '7' }), 2);
  });

  test('lines are found by label, session, verdict and rule, newest first', async (t) => {
    const store = await fill(await open(t));
    const find = async (query) => idsOf(await store.search(query));
    assert.deepEqual(await find({ verdict: 'deny', labels: { tenant: 'acme' } }), [
      'acme drop',
      'acme wipe',
    ]);
    assert.deepEqual(await find({ rule: 'no-wipes' }), ['zenith wipe', 'acme wipe']);
    assert.deepEqual(await find({ rule: 'tool(drop)', session: 'zenith' }), ['zenith drop']);
    assert.deepEqual(await find({ verdict: 'allow', limit: 1 }), ['zenith search']);
    assert.deepEqual(await find({ rule: "\0' OR true --" }), []);
    const [{ session, labels, seq, line }] = await store.search({ verdict: 'ask' });
    assert.deepEqual([labels, line], [{ tenant: 'zenith' }, (await store.log(session))[seq - 1]]);
  });

  test('a span of time holds its start and not its end', async (t) => {
    const store = await fill(await open(t));
    const [refund, , wipe] = await store.search();
    assert.deepEqual(idsOf(await store.search({ since: wipe.at, until: refund.at })), [
      'zenith drop',
      'zenith wipe',
    ]);
  });

  test('pages hold each line once, also where times are equal', async (t) => {
    const store = await fill(await open(t), { clock: () => 5 });
    const pages = await pagesOf((query) => store.search(query), { limit: 3 });
    assert.deepEqual(
      pages.map((page) => page.length),
      [3, 3, 3, 1],
    );
    assert.deepEqual(pages.flat(), await store.search());
  });

  test('a rule, a role and a label may be longer than an entry of an index', async (t) => {
    const store = await open(t);
    const long = randomBytes(3000).toString('hex');
    const lengthy = loadPolicy({ ask: [{ match: `tool({a,${long}})`, approver: long }] });
    const session = await lengthy.storedSession(store, { labels: { long } });
    const ask = await session.send(call('a', 'a'));
    assert.deepEqual(idsOf(await store.search({ rule: ask.rule, labels: { long } })), ['a']);
    assert.equal((await store.pending({ role: ask.role })).length, 1);
  });

  test('a bad event with a time that is none does not break the log', async (t) => {
    const store = await open(t);
    const session = await policy.storedSession(store);
    for (const at of ['soon', 1.5, 1e30, -1]) await session.handle({ event: 'step', at });
    assert.equal((await session.send(call('a', 'search'))).decision, 'allow');
    assert.equal((await store.search()).length, (await store.log(session.id)).length);
  });

  test('a query that makes no sense is refused, rather than show everything', async (t) => {
    const store = await open(t);
    const bad = [
      { tenant: 'acme' },
      { session: undefined },
      { session: null },
      { rule: null },
      { labels: null },
      { differs: 'true' },
      { verdict: 'denied' },
      { since: new Date() },
      { limit: 1.5 },
      { after: { at: 1 } },
    ];
    for (const query of bad) {
      await assert.rejects(store.search(query), { code: 'bad_argument' }, JSON.stringify(query));
    }
  });

  test("deleting takes a tenant's sessions, logs and requests, and nobody else's", async (t) => {
    const store = await fill(await open(t));
    const held = await policy.resume(store, 'acme');
    for (const labels of [
      {},
      { tenant: undefined },
      undefined,
      'acme',
      new Map([['tenant', 'acme']]),
    ]) {
      await assert.rejects(store.delete(labels), { code: 'bad_argument' });
    }
    assert.deepEqual(
      [await store.delete({ tenant: 'acme', plan: 'pro' }), await store.delete({ tenant: 'acme' })],
      [0, 1],
    );
    assert.notEqual((await held.handle(call('late', 'search'))).decision, 'allow');
    assert.doesNotMatch(await everythingIn(store), /acme/);
    assert.deepEqual(
      [await store.sessions(), (await store.pending()).length, (await store.search()).length],
      [['zenith'], 1, 5],
    );
  });
});
