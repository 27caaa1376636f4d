// Tools' names, in `options.tools` and in the patterns that hide a tool.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lookup, refund } from '../world.js';

export default function names(start, { adapter, toolsOf }) {
  test('a misspelt tool in the options is refused, with the name that was meant', async () => {
    for (const name of [
      'refnud',
      'refunds',
      'refnd',
      'refumd',
      'Refund',
      're-fund',
      'shop/refund',
    ]) {
      const { chat } = await start({}, { tools: { [name]: { requires_approval: true } } });
      const message = new RegExp(`names \`${name}\`.*Did you mean \`refund\`\\?`);
      await assert.rejects(chat.say('Go.', 'Hello.'), { message });
      assert.deepEqual(chat.seen, []);
    }
  });

  test('a misspelt tool in the options of an answer leaves the request waiting', async () => {
    const { chat, session } = await start();
    await chat.say('Go.', [refund('r1', 500)], 'Queued.');
    const [{ request }] = await session.pending();
    const answer = { request, approve: true, role: 'manager' };
    await assert.rejects(
      adapter.answerQueued(session, toolsOf(chat.tools), answer, { tools: { refnud: {} } }),
      { code: 'bad_argument', message: /Did you mean `refund`/ },
    );
    assert.equal((await session.pending()).length, 1);
  });

  test("the options may name other agents' tools", async () => {
    const tools = { deploy: {}, lookup2: {}, hookup: {}, refund_all: {}, wipes: {}, wipe: {} };
    const { chat } = await start({}, { tools });
    await chat.say('Go.', [lookup('l1')], 'Done.');
    assert.deepEqual(chat.ran, ['found order-7']);
  });

  test('a name that another agent was seen to have is no misspelling', async () => {
    const tools = { lookups: {} };
    const [one, other] = [await start({}, { tools }), await start({}, { tools })];
    one.chat.tools = { lookups: one.chat.tools.lookup };
    await one.chat.say('Go.', 'Hello.');
    await other.chat.say('Go.', [lookup('l1')], 'Done.');
    assert.deepEqual(other.chat.ran, ['found order-7']);
  });

  test('a tool is not offered if a glob, or a pattern with its server, always denies it', async () => {
    const deny = ['tool(wi*)', 'tool({crash,burn})', 'tool(shop/refund)', 'tool(depot/lookup)'];
    const tools = { refund: { server: 'shop' }, lookup: { server: 'shop' } };
    const { chat } = await start({ deny }, { tools });
    await chat.say('Go.', 'Hello.');
    assert.deepEqual(chat.seen[0].tools, ['lookup']);
  });
}
