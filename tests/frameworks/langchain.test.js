import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Command, interrupt, MemorySaver } from '@langchain/langgraph';
import {
  createAgent,
  createMiddleware,
  HumanMessage,
  modelFallbackMiddleware,
  modelRetryMiddleware,
  providerStrategy,
} from 'langchain';
import { loadPolicy } from 'toolgate';
import { answerQueued, gate, stopOf } from 'toolgate/langchain';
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

test("a paused call's edit is judged on its own facts", async () => {
  const deny = [{ match: 'tool(refund)', when: { '$facts.left': { lt: 0 } }, reason: 'Too much.' }];
  const tools = { refund: { facts: ({ amount }) => ({ left: 50 - amount }) } };
  const chat = new Conversation(driver, false, loadPolicy({ ...SHOP, deny }).session(), { tools });
  const paused = await chat.say('Go.', [refund('r1'), refund('r2', 30)]);
  await chat.answer(paused, { r1: edit(10), r2: edit(60) }, 'Done.');
  assert.deepEqual(chat.ran, ['refunded 10 on order-7']);
  assert.match(chat.told('r2'), /is denied.*Too much/);
});

test('an edit that does not fit the schema pauses the run again, and says why', async () => {
  const [ran, session] = [[], loadPolicy(SHOP).session()];
  const agent = createAgent({
    model: driver.modelOf(scripted([[refund('r1')], 'Done.'])),
    tools: driver.toolsOf(shopTools(ran)),
    checkpointer: new MemorySaver(),
    middleware: [gate(session)],
  });
  const config = { configurable: { thread_id: 'thread' } };
  await agent.invoke(GO, config);
  const pending = session.pending();
  const again = await agent.invoke(new Command({ resume: edit('ten') }), config);
  assert.match(again.__interrupt__[0].value.error, /do not fit `refund`.*amount/s);
  assert.deepEqual(session.pending(), pending);
  await agent.invoke(new Command({ resume: edit(10) }), config);
  assert.deepEqual(ran, ['refunded 10 on order-7']);
});

test('a queued tool gets the runtime that the agent would give it, and its output stays its own', async () => {
  const chat = start();
  chat.tools.refund.run = (_, { context, state, store, configurable, toolCallId, toolCall }) => ({
    given: { context, state, store, thread: configurable.thread_id },
    ids: [toolCallId, toolCall.id],
  });
  await chat.say('Go.', [refund('r1', 500)], 'Queued.');
  const [{ request }] = chat.scope.pending();
  const given = {
    context: { user: 'u1' },
    state: { messages: [] },
    store: new Map(),
    thread: 't1',
  };
  const { context, state, store } = given;
  const { output } = await answerQueued(
    chat.scope,
    driver.toolsOf(chat.tools),
    { request, approve: true, role: 'manager' },
    { context, state, config: { store, configurable: { thread_id: 't1' } } },
  );
  assert.deepEqual(output, { given, ids: ['r1', 'r1'] });
});

test('arguments that LangChain would take for a whole call do not run', async () => {
  const deny = [{ match: 'tool(lookup)', when: { order: { eq: 'order-8' } } }];
  const chat = new Conversation(driver, false, loadPolicy({ ...SHOP, deny }).session());
  const args = { order: 'order-7', type: 'tool_call', args: { order: 'order-8' } };
  await chat.say('Go.', [{ id: 'l1', tool: 'lookup', args }], 'Done.');
  assert.deepEqual(chat.ran, []);
  assert.match(chat.told('l1'), /did not run.*tool_call/);
});

for (const place of ['before', 'after']) {
  test(`a denied tool does not run when middleware ${place} the gate adds it`, async () => {
    const ran = [];
    const added = driver.toolsOf(shopTools(ran));
    const adding = createMiddleware({
      name: 'adding',
      wrapModelCall: (request, handler) => handler({ ...request, tools: added }),
      wrapToolCall: (request, handler) =>
        handler({ ...request, tool: added.find(({ name }) => name === request.toolCall.name) }),
    });
    const middleware = [adding, gate(loadPolicy(SHOP).session())];
    if (place === 'after') middleware.reverse();
    const model = driver.modelOf(scripted([[call('w1', 'wipe'), lookup('l1')], 'Done.']));
    await createAgent({ model, tools: [], middleware }).invoke(GO);
    assert.deepEqual(ran, place === 'before' ? ['found order-7'] : []);
  });
}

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

const RETRIES = { initialDelayMs: 0 };
const catchers = {
  'retries the model': () => modelRetryMiddleware(RETRIES),
  'falls back on another model': () => modelFallbackMiddleware(driver.modelOf(scripted(['Hi.']))),
  'adds a message to the request': () =>
    createMiddleware({
      name: 'adding',
      wrapModelCall: (request, handler) =>
        handler({ ...request, messages: [...request.messages, new HumanMessage('Be brief.')] }),
    }),
};
for (const [name, catcher] of Object.entries(catchers)) {
  test(`a stop ends the run behind middleware that ${name}, and the user can go on`, async () => {
    const session = loadPolicy({ ...SHOP, safeguards: { repeat_call_limit: 2 } }).session();
    const replies = [[lookup('a')], [lookup('b')], [lookup('c')], 'Done.'];
    const agent = createAgent({
      model: driver.modelOf(scripted(replies)),
      tools: driver.toolsOf(shopTools([])),
      checkpointer: new MemorySaver(),
      middleware: [catcher(), gate(session)],
    });
    const config = { configurable: { thread_id: 'thread' } };
    await assert.rejects(agent.invoke(GO, config), (error) => stopOf(error)?.decision === 'stop');
    assert.equal((await agent.invoke(GO, config)).messages.at(-1).text, 'Done.');
  });
}

test('a request that is retried is one turn', async () => {
  const events = [];
  const log = (line) => events.push(JSON.parse(line).event.event);
  const session = loadPolicy(SHOP).session({ log });
  const attempts = [assert.fail, scripted(['Done.'])];
  const model = driver.modelOf((...request) => attempts.shift()(...request));
  const middleware = [modelRetryMiddleware(RETRIES), gate(session)];
  await createAgent({ model, middleware }).invoke(GO);
  assert.deepEqual(events.slice(-4), ['start', 'user', 'turn', 'response']);
});

test("a provider's tool with no `name` is withheld by what it is called", async () => {
  const deny = ['tool(web_search)', 'tool(googleSearch)', 'tool(wipe)'];
  const kept = { type: 'code_interpreter' };
  const wipe = { type: 'function', function: { name: 'wipe' } };
  const tools = [{ type: 'web_search' }, { googleSearch: {} }, wipe, kept];
  let offered;
  const model = driver.modelOf((_, given) => {
    offered = given;
    return scripted(['Done.'])([], []);
  });
  const middleware = [gate(loadPolicy({ deny }).session())];
  await createAgent({ model, tools, middleware }).invoke(GO);
  assert.deepEqual(offered, [kept]);
});

test('an approval that brings any arguments is an edit', async () => {
  const { args } = refund('r1', 5);
  for (const [brought, amount] of [
    [{ args }, 5],
    [{ edited_action: { args } }, 5],
    [{ args: {}, edited_action: null }, 20],
  ]) {
    const chat = start();
    const paused = await chat.say('Go.', [refund('r1')]);
    await chat.answer(paused, { r1: { type: 'approve', ...brought } }, 'Done.');
    assert.deepEqual(chat.ran, [`refunded ${amount} on order-7`]);
  }
});

test('an edit cannot pass for one of another tool', async () => {
  const chat = start();
  const edited_action = { name: 'lookup', args: refund('r1').args };
  const paused = await chat.say('Go.', [refund('r1')]);
  await chat.answer(paused, { r1: { type: 'edit', edited_action } }, 'Done.');
  assert.deepEqual(chat.ran, []);
  assert.match(chat.told('r1'), /refused/);
});
