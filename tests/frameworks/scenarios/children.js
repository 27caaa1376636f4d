import assert from 'node:assert/strict';
import { test } from 'node:test';
import { z } from 'zod';
import { Conversation, lookup, refund, scripted } from '../world.js';

export default function children(start, driver) {
  /** Gives the conversation a tool that runs a sub-agent on these replies. */
  function delegating(chat, replies, options) {
    const child = new Conversation(driver, chat.stream);
    const work = async (scope) =>
      (await Object.assign(child, { scope }).say('Help.', ...replies)).text;
    chat.child = child;
    chat.tools.delegate = {
      fields: { input: z.string() },
      run: () => driver.adapter.subagent(chat.scope, work, options),
      // For a framework that has its own way to make an agent a tool.
      child: { tools: child.tools, respond: scripted(replies, child.seen), options },
    };
    return chat;
  }
  const delegate = (id) => [{ id, tool: 'delegate', args: { input: 'Help.' } }];

  test("a child's work is charged to its parent, and the child ends", async () => {
    const { chat, session } = await start();
    await delegating(chat, [[lookup('l1')], 'Found it.']).say('Go.', delegate('d1'), 'Done.');
    assert.equal(chat.told('d1'), 'Found it.');
    const totals = (await session.status()).agents.map((agent) => agent.totals);
    assert.deepEqual(totals, [{ calls: 2, turns: 4, tokens: 60, cost: 0 }]);
  });

  test('a stuck child is stopped, and its parent is told and goes on', async () => {
    const { chat } = await start();
    const loop = Array.from({ length: 10 }, (_, n) => [lookup(`l${n}`)]);
    const { text } = await delegating(chat, loop).say(
      'Go.',
      delegate('d1'),
      [lookup('l')],
      'Done.',
    );
    assert.match(chat.told('d1'), /sub-agent was stopped \(repeat_call_limit\)/);
    assert.deepEqual([text, chat.child.ran.length, chat.ran.length], ['Done.', 5, 1]);
  });

  test('a child over the limit does not start', async () => {
    const { chat } = await start({ safeguards: { max_children: 1 } });
    await delegating(chat, ['Found it.']).say('Go.', delegate('d1'), delegate('d2'), 'Done.');
    assert.match(chat.told('d2'), /did not start\. Spawn limit exceeded/);
  });

  test('a child keeps to its own profile and budget', async () => {
    const { chat } = await start();
    const options = { profile: { deny: ['tool(lookup)'] }, budget: { tokens: 20 } };
    const replies = [[lookup('l1')], [lookup('l2', 'order-8')]];
    await delegating(chat, replies, options).say('Go.', delegate('d1'), 'Done.');
    assert.match(chat.told('d1'), /token_limit/);
    assert.deepEqual(chat.child.ran, []);
  });

  for (const [how, approver, amount, ran] of [
    ['is denied with no approver', undefined, 20, []],
    ["goes to the session's approver", () => true, 20, ['refunded 20 on order-7']],
    ['is denied by an approver without the role', () => true, 500, []],
  ]) {
    test(`a child's ask ${how}`, async () => {
      const { chat, session } = await start({}, { approver });
      await delegating(chat, [[refund('r1', amount)], 'Over.']).say('Go.', delegate('d1'), 'Done.');
      assert.match(chat.child.told('r1'), ran.length ? /refunded/ : /did not run/);
      assert.deepEqual(
        [chat.told('d1'), chat.child.ran, await session.pending()],
        ['Over.', ran, []],
      );
    });
  }
}
