// A queued tool runs with the context of the run that called it, or cannot read one.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadPolicy, MemoryStore } from 'toolgate';
import { Conversation, refund, SHOP } from '../world.js';

export default function contexts(driver) {
  /** Queues a refund in a run with this context. `elsewhere` is the session as another process has it. */
  async function queued(context, changes) {
    const [policy, store] = [loadPolicy({ ...SHOP, ...changes }), new MemoryStore()];
    const here = await policy.storedSession(store, { id: 'chat' });
    const chat = Object.assign(new Conversation(driver, false, here), { context });
    chat.tools.refund.run = (_, given) => `for ${driver.contextIn(given)?.user}`;
    await chat.say('Go.', [refund('r1', 500)], 'Queued.');
    async function approve(session, options, role = 'manager') {
      const [{ request }] = await session.pending();
      const answer = { request, approve: true, role };
      return driver.adapter.answerQueued(session, driver.toolsOf(chat.tools), answer, options);
    }
    return { here, elsewhere: await policy.resume(store, 'chat'), store, approve, chat };
  }

  test('is that of its run, though the answer brings no options', async () => {
    const { here, approve } = await queued({ user: 'u1' });
    assert.equal((await approve(here)).output, 'for u1');
  });

  test('is the one that the answer brings, if it brings one', async () => {
    const { here, approve } = await queued({ user: 'u1' });
    assert.equal((await approve(here, driver.withContext({ user: 'u2' }))).output, 'for u2');
  });

  test('is never stored, so another process has to bring it', async () => {
    const { elsewhere, store, approve } = await queued({ user: 'hush' });
    assert.doesNotMatch(
      JSON.stringify([await store.session('chat'), await store.log('chat')]),
      /hush/,
    );
    assert.equal((await approve(elsewhere, driver.withContext({ user: 'u1' }))).output, 'for u1');
  });

  test('cannot be taken for empty where it was not brought', async () => {
    const { elsewhere, approve } = await queued({ user: 'u1' });
    const { status, error } = await approve(elsewhere);
    assert.equal(status, 'failed');
    assert.match(error.message, /reads the context.*the option `.*ontext/);
  });

  test('need not be brought for a tool that does not read it', async () => {
    const { elsewhere, approve, chat } = await queued({ user: 'u1' });
    chat.tools.refund.run = () => 'paid';
    assert.equal((await approve(elsewhere)).output, 'paid');
  });

  test('need not be brought if the run had none', async () => {
    const { elsewhere, approve } = await queued(undefined);
    assert.equal((await approve(elsewhere)).status, 'done');
  });

  test('lasts until the second role has approved', async () => {
    const ask = [...SHOP.ask, { match: 'tool(refund)', approver: 'auditor' }];
    const { here, approve } = await queued({ user: 'u1' }, { ask });
    const { role } = (await approve(here)).decision;
    assert.equal((await approve(here, {}, role)).output, 'for u1');
  });
}
