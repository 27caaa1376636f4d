// A queued call that the model makes again waits as one request.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { refund } from '../world.js';

const REPEATED = /made before.*queued for an approver with the role `manager`/;
const waiting = async (session) => (await session.pending()).map(({ call }) => call.id);

export default function repeats(start, { adapter, toolsOf }) {
  async function approveAll(session, chat) {
    for (const { request } of await session.pending()) {
      const answer = { request, approve: true, role: 'manager' };
      await adapter.answerQueued(session, toolsOf(chat.tools), answer);
    }
  }

  test('a repeat in one reply, in the next or after the user has spoken runs once', async () => {
    const { chat, session } = await start();
    const reordered = { id: 'r3', tool: 'refund', args: { amount: 500, order: 'order-7' } };
    await chat.say('Go.', [refund('r1', 500), refund('r2', 500)], [reordered], 'Queued.');
    await chat.say('Well?', [refund('r4', 500)], 'Still queued.');
    assert.deepEqual(await waiting(session), ['r1']);
    for (const id of ['r2', 'r3', 'r4']) assert.match(chat.told(id), REPEATED);
    await approveAll(session, chat);
    assert.deepEqual(chat.ran, ['refunded 500 on order-7']);
  });

  test('other arguments are another request, and so is the same call once it is answered', async () => {
    const { chat, session } = await start();
    await chat.say('Go.', [refund('r1', 500), refund('r2', 600)], 'Queued.');
    assert.deepEqual(await waiting(session), ['r1', 'r2']);
    await approveAll(session, chat);
    await chat.say('Once more.', [refund('r3', 500)], 'Queued.');
    assert.deepEqual(await waiting(session), ['r3']);
  });

  test('a repeat that would be allowed by now still waits as the one request', async () => {
    const ask = [
      { match: 'tool(refund)', when: { '$facts.open': { eq: false } }, approver: 'manager' },
    ];
    let open = false;
    const tools = { refund: { facts: () => ({ open }) } };
    const { chat, session } = await start({ ask, allow: ['tool(refund)'] }, { tools });
    await chat.say('Go.', [refund('r1')], 'Queued.');
    open = true;
    await chat.say('Well?', [refund('r2'), refund('r3', 30)], 'Done.');
    assert.match(chat.told('r2'), REPEATED);
    await approveAll(session, chat);
    assert.deepEqual(chat.ran, ['refunded 30 on order-7', 'refunded 20 on order-7']);
  });

  test('a model that repeats a queued call for ever is stopped', async () => {
    const { chat, session } = await start();
    const loop = Array.from({ length: 10 }, (_, n) => [refund(`r${n}`, 500)]);
    const isLoop = (error) => adapter.stopOf(error)?.code === 'repeat_call_limit';
    await assert.rejects(chat.say('Go.', ...loop), isLoop);
    assert.deepEqual(await waiting(session), ['r0']);
  });
}

export async function repeatedElsewhere(chat, where) {
  await chat.say('Go.', [refund('r1', 500)], 'Queued.');
  const input = JSON.stringify({ ...where, call: refund('r2', 500) });
  const program = join(import.meta.dirname, '../resume.js');
  assert.match(JSON.parse(execFileSync(process.execPath, [program], { input })).told, REPEATED);
  assert.deepEqual(await waiting(chat.scope), ['r1']);
}
