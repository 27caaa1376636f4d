// A back office that has only the store: it answers requests, and finishes what a crash has left.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Fleet, loadPolicy, MemoryStore } from 'toolgate';
import { CAPPED, Conversation, refund } from '../world.js';

const PAID = ['refunded 400 on order-7'];
const leaving = (left) => ({ tools: { refund: { facts: () => ({ left }) } } });

export default function servers(driver) {
  const { adapter, toolsOf } = driver;

  /** A refund that waits, and its session as another process would take it up. */
  async function queued() {
    const store = new MemoryStore();
    const first = await loadPolicy(CAPPED).storedSession(store, { id: 'chat' });
    const chat = new Conversation(driver, false, first, leaving(500));
    await chat.say('Go.', [refund('r1', 400)], 'It is queued.');
    const [waiting] = await store.pending();
    const resume = () => new Fleet(store).resume('chat');
    const answer = { request: waiting.request, approve: true, role: 'manager' };
    const approveOnly = async (fields) => {
      await first.send({ event: 'resolve', ...answer, ...fields });
      return (await store.pending({ state: 'approved' }))[0];
    };
    const finish = async (approved, options) =>
      adapter.finishQueued(await resume(), toolsOf(chat.tools), approved, options);
    return { store, chat, waiting, resume, answer, approveOnly, finish };
  }

  test("a fleet's session answers a request, and carries the conversation on", async () => {
    const { chat, resume, answer } = await queued();
    const { status } = await adapter.answerQueued(
      await resume(),
      toolsOf(chat.tools),
      answer,
      leaving(500),
    );
    assert.deepEqual([status, chat.ran], ['done', PAID]);
    Object.assign(chat, { scope: await resume(), news: {} });
    await chat.say('And?', [refund('r2', 600)], 'It is paid.');
    assert.match(JSON.stringify(chat.seen.at(-1).input), /was approved, and has run/);
    assert.match(chat.told('r2'), /Too much/);
  });

  test('an approval stands though the policy has since ceased to ask', async () => {
    const { chat, resume, answer } = await queued();
    const session = await resume();
    await session.send({ event: 'policy', text: 'allow: [tool(refund)]' });
    await adapter.answerQueued(session, toolsOf(chat.tools), answer, leaving(500));
    assert.deepEqual(chat.ran, PAID);
  });

  test('of workers that finish an approved call, one runs it, even under a grant', async () => {
    const { store, chat, resume, approveOnly, finish } = await queued();
    const approved = await approveOnly();
    await (await resume()).send({ event: 'policy', text: 'allow: [tool(refund)]' });
    const ends = await Promise.all([1, 2, 3].map(() => finish(approved, {})));
    ends.push(await finish(approved, {}));
    assert.deepEqual(ends.map(({ status }) => status).sort(), [
      'denied',
      'denied',
      'denied',
      'done',
    ]);
    assert.deepEqual([chat.ran, await store.pending({ state: 'approved' })], [PAID, []]);
  });

  test('a call is finished as it was edited', async () => {
    const { chat, approveOnly, finish } = await queued();
    const approved = await approveOnly({ args: refund('r1', 300).args, facts: { left: 500 } });
    const { output } = await finish(approved, leaving(500));
    assert.deepEqual([output, chat.ran.length], ['refunded 300 on order-7', 1]);
  });

  test('a call is finished only on fresh facts', async () => {
    const { chat, approveOnly, finish } = await queued();
    const approved = await approveOnly();
    await assert.rejects(finish(approved), { code: 'bad_argument', message: /by facts/ });
    const { decision } = await finish(approved, leaving(100));
    assert.deepEqual([decision.code, chat.ran], ['deny_rule', []]);
  });

  test('a call that still waits is not finished, and goes on waiting', async () => {
    const { store, chat, waiting, finish } = await queued();
    await assert.rejects(finish(waiting, leaving(500)), { message: /not been approved/ });
    assert.deepEqual([chat.ran, await store.pending()], [[], [waiting]]);
  });
}
