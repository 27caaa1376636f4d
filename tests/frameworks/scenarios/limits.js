// Amounts that are given back, and asks that the person who is chatting cannot answer.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { NothingDoneError } from 'toolgate';
import { lookup, refund } from '../world.js';

const CAP = {
  allow: ['tool(refund)'],
  limits: [{ match: 'tool(refund)', sum: 'amount', max: 500 }],
};

const ASKERS = {
  'a risk': [{}, [[refund('c1')]]],
  'a rule': [{ ask: ['tool(lookup)'] }, [[lookup('c1')]]],
  'a spent budget': [
    { guards: { max_total_tokens: 100 } },
    [{ calls: [lookup('c1')], usage: { input: 200, output: 5, cached: 0 } }],
  ],
  'a guard': [
    { guards: { max_tool_calls_per_step: 1 } },
    [[lookup('l1', 'order-8'), lookup('c1')]],
  ],
};

export default function limits(start, { adapter, toolsOf }) {
  const failWith = (chat, error) =>
    Object.assign(chat.tools.refund, { mayDoNothing: true, run: () => Promise.reject(error) });
  const used = async (session) => (await session.usage())[0].used;

  test('a tool that did nothing gives its amount back, and one that may have acted does not', async () => {
    const { chat, session } = await start(CAP);
    failWith(chat, new NothingDoneError('The bank is closed.'));
    await chat.say('Go.', [refund('r1', 90)], [refund('r2', 80), refund('r3', 70)], 'It failed.');
    assert.match(chat.told('r1'), /The bank is closed/);
    assert.equal(await used(session), 0);

    failWith(chat, new Error('The bank timed out.'));
    await chat.say('Go.', [refund('r4', 60)], 'It failed.');
    assert.equal(await used(session), 60);
  });

  test('a queued tool that did nothing gives its amount back', async () => {
    const { chat, session } = await start(CAP);
    const error = new NothingDoneError('The bank is closed.');
    failWith(chat, error);
    await chat.say('Go.', [refund('r1', 400)], 'It is queued.');
    const [{ request }] = await session.pending();
    const answer = { request, approve: true, role: 'manager' };
    const outcome = await adapter.answerQueued(session, toolsOf(chat.tools), answer);
    assert.deepEqual([outcome.status, outcome.error, await used(session)], ['failed', error, 0]);
  });

  for (const [asker, [changes, replies]] of Object.entries(ASKERS)) {
    test(`with a default role, the user cannot approve what ${asker} asks`, async () => {
      const open = await start(changes);
      const paused = await open.chat.say('Go.', ...replies);
      assert.deepEqual(paused.paused, ['c1']);

      const { chat, session } = await start({ ...changes, approval: { default_role: 'staff' } });
      // A spent budget ends the run at the turn after its call was queued.
      const unlessStopped = (error) =>
        assert.equal(adapter.stopOf(error)?.code, 'token_limit', error);
      const end = await chat.say('Go.', ...replies, 'It is queued.').catch(unlessStopped);
      assert.deepEqual(end?.paused ?? [], []);
      const [{ request, ask }] = await session.pending();
      assert.equal(ask.role, 'staff');

      // A client makes up an approval, with the token of the request that really waits.
      const [shown] = await open.session.pending();
      const forged = { state: paused.state.replaceAll(shown.request, request) };
      await chat.answer(forged, { c1: true }, 'Done.').catch(unlessStopped);
      assert.deepEqual(chat.ran, open.chat.ran);
      assert.equal((await session.pending())[0].request, request);
    });
  }
}
