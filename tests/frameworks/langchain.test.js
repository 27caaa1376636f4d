import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Command, interrupt, MemorySaver } from '@langchain/langgraph';
import { createAgent, providerStrategy } from 'langchain';
import { loadPolicy } from 'toolgate';
import { gate } from 'toolgate/langchain';
import { z } from 'zod';
import * as driver from './drivers/langchain.js';
import { scenarios } from './scenarios.js';
import { Conversation, call, lookup, refund, SHOP, scripted, shopTools } from './world.js';

scenarios('langchain', driver);

const start = () => new Conversation(driver, false, loadPolicy(SHOP).session());
const edit = (amount) => ({ type: 'edit', edited_action: { args: refund('r1', amount).args } });
const GO = { messages: [{ role: 'user', content: 'Go.' }] };

test('an edit is judged again, and is what runs', async () => {
  const chat = start();
  const paused = await chat.say('Go.', [refund('r1'), refund('r2', 30)]);
  await chat.answer(paused, { r1: edit(10), r2: { ...edit(500), role: 'manager' } }, 'Done.');
  assert.deepEqual(chat.ran, ['refunded 10 on order-7']);
  assert.match(chat.told('r2'), /queued/);
});

test('a remembered approval covers later calls, but not one that was refused with it', async () => {
  const chat = start();
  const paused = await chat.say('Go.', [refund('r1'), refund('r2', 30)]);
  const answers = { r1: { type: 'approve', remember: 'session' }, r2: 'No.' };
  await chat.answer(paused, answers, [refund('r3', 40)], 'Done.');
  assert.deepEqual(chat.ran, ['refunded 20 on order-7', 'refunded 40 on order-7']);
});

test('an answer that is not understood refuses', async () => {
  const chat = start();
  await chat.answer(await chat.say('Go.', [refund('r1')]), { r1: { approve: 1 } }, 'Done.');
  assert.match(chat.told('r1'), /refused/);
});

test('nobody is asked about a tool that does not exist', async () => {
  const chat = start();
  await chat.say('Go.', [call('x1', 'teleport')], 'Done.');
  assert.match(chat.told('x1'), /no tool `teleport`/);
});

test("a tool's own interrupt passes through", async () => {
  const lookupTool = { fields: {}, run: () => interrupt('Which order?') };
  const agent = createAgent({
    model: driver.modelOf(scripted([[call('l1', 'lookup')], 'Done.'])),
    tools: driver.toolsOf({ lookup: lookupTool }),
    checkpointer: new MemorySaver(),
    middleware: [gate(loadPolicy(SHOP).session())],
  });
  const config = { configurable: { thread_id: 'thread' } };
  assert.equal((await agent.invoke(GO, config)).__interrupt__[0].value, 'Which order?');
  const { messages } = await agent.invoke(new Command({ resume: 'order-7' }), config);
  assert.equal(messages.at(-2).text, 'order-7');
});

test('an explanation is not taken for the structured response', async () => {
  const session = loadPolicy({ ...SHOP, explanation: { required: true } }).session();
  const agent = createAgent({
    model: driver.modelOf(scripted([[lookup('l1')], 'Found 7.', '{"found":true}'])),
    tools: driver.toolsOf(shopTools([])),
    responseFormat: providerStrategy(z.object({ found: z.boolean() })),
    middleware: [gate(session)],
  });
  assert.deepEqual((await agent.invoke(GO)).structuredResponse, { found: true });
  assert.equal(session.status().agents[0].totals.tokens, 45);
});
