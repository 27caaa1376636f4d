// A redacted value is nowhere in a store once its request has ended, however that came about.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Fleet, loadPolicy } from 'toolgate';
import { everythingIn, onEachStore } from './each-store.js';
import { call, gist, neverRuns } from './support.js';
import { verifyStore } from './verify.js';

// Numbers that card networks publish for tests.
const [CARD, OTHER_CARD] = ['4111111111111111', '5555555555554444'];
const EITHER = new RegExp(`${CARD}|${OTHER_CARD}`);

const WAYS = {
  'by path': { redact: ['card'], argsOf: (card) => ({ card, note: `Pay with ${card}.` }) },
  'by what it holds': {
    redact: [{ '**': { holds: 'card_number' } }],
    argsOf: (card) => ({ items: [{ note: `Pay with ${card}.` }] }),
  },
};

/** Each ends the request for the call `a`. */
const ENDINGS = {
  async 'approved and run'({ session, store, request, args }) {
    await session.send({ event: 'resolve', request, approve: true });
    const [approved] = await store.pending({ state: 'approved' });
    assert.deepEqual((await session.finish(approved, (given) => given)).output, args);
  },
  async 'approved, with a tool that fails'({ session, args }) {
    await session.send({ event: 'resolve', id: 'a', approve: true });
    const outcome = await session.run({ id: 'a', tool: 'pay', args }, () =>
      Promise.reject(new Error(CARD)),
    );
    assert.equal(outcome.status, 'failed');
  },
  async 'edited with a key'({ session, store, request, edit }) {
    const answer = { event: 'resolve', request, approve: true, args: edit, key: 'k' };
    assert.deepEqual((await session.send(answer)).args, edit);
    assert.equal(gist(await session.send(answer)), 'allow approved');
    const [approved] = await store.pending({ state: 'approved' });
    assert.deepEqual((await session.finish(approved, (given) => given)).output, edit);
  },
  async 'refused with a reason that repeats it'({ session, request }) {
    const answer = {
      event: 'resolve',
      request,
      approve: false,
      reason: `${CARD} is stolen.`,
      key: 'k',
    };
    assert.equal(gist(await session.send(answer)), 'deny refused');
  },
  async cancelled({ session }) {
    await session.send({ event: 'result', id: 'a', cancelled: true });
  },
  async 'replaced by another call'({ session }) {
    await session.send(call('a', 'pay', { other: true }));
    await session.send({ event: 'resolve', id: 'a', approve: false });
  },
};

onEachStore((open) => {
  for (const [way, { redact, argsOf }] of Object.entries(WAYS)) {
    describe(way, () => {
      const args = argsOf(CARD);
      const policyWith = (more) => loadPolicy({ audit: { redact }, ask: ['tool(pay)'], ...more });

      async function assertGone(store, policy) {
        const held = await everythingIn(store);
        assert.match(held, /\[redacted\]/);
        assert.deepEqual(
          held.split('\n').filter((line) => EITHER.test(line)),
          [],
        );
        const { anchored, faults } = await verifyStore(store, policy);
        assert.deepEqual({ anchored, faults }, { anchored: 1, faults: [] });
      }

      for (const [ending, end] of Object.entries(ENDINGS)) {
        test(`it is gone once its request is ${ending}`, async (t) => {
          const [store, policy] = [await open(t), policyWith()];
          const session = await policy.storedSession(store);
          const { request } = await session.send({ ...call('a', 'pay', args), key: 'first' });
          assert.match(await everythingIn(store), EITHER);
          assert.doesNotMatch((await store.log(session.id)).join(), EITHER);
          await end({ session, store, request, args, edit: argsOf(OTHER_CARD) });
          await assertGone(store, policy);
        });
      }

      for (const [by, end] of Object.entries({
        'a sweep': (store) => new Fleet(store).expire(),
        'a turn': (_, session) => session.send({ event: 'turn' }),
      })) {
        test(`it is gone once ${by} has ended its expired request`, async (t) => {
          const [store, policy] = [await open(t), policyWith({ approval: { timeout: '1ms' } })];
          const session = await policy.storedSession(store);
          await session.send(call('a', 'pay', args));
          await setTimeout(10);
          await end(store, session);
          await assertGone(store, policy);
        });
      }

      test('it is never stored from a call that is denied outright', async (t) => {
        const when = { '**': { holds: 'card_number' } };
        const [store, policy] = [
          await open(t),
          policyWith({ deny: [{ match: 'tool(pay)', when }] }),
        ];
        const session = await policy.storedSession(store);
        assert.equal((await session.run({ tool: 'pay', args }, neverRuns)).status, 'denied');
        await session.send({ ...call('b', 'pay', args), key: 'k' });
        await assertGone(store, policy);
      });

      test('it is not kept in labels', async (t) => {
        const [store, policy] = [await open(t), policyWith()];
        const session = await policy.storedSession(store, { labels: { tenant: 'a', ...args } });
        await session.send(call('a', 'pay'));
        assert.equal((await store.pending({ labels: { tenant: 'a' } })).length, 1);
        await assertGone(store, policy);
      });
    });
  }
});
