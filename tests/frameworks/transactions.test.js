// What a message costs in a store, and that saving transactions loses no charge and runs no call twice.

import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { generateText, isStepCount } from 'ai';
import pg from 'pg';
import { loadPolicy, MemoryStore } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
import { programs, startPostgres } from '../../pkg/test/postgres-server.js';
import { missing } from '../../pkg/test/support.js';
import * as ai from './drivers/ai.js';
import * as langchain from './drivers/langchain.js';
import * as agents from './drivers/openai-agents.js';
import { Conversation, lookup, refund, SHOP, scripted, shopTools } from './world.js';

const DRIVERS = { 'AI SDK': ai, LangChain: langchain, 'OpenAI Agents': agents };

/** Each is a policy and the options of `gate`. */
const SETUPS = {
  plain: [SHOP],
  'with a budget and a shared limit': [
    {
      ...SHOP,
      budgets: [{ by: '$tenant', tokens: 1e9, per: 'month' }],
      limits: [{ id: 'lookups', match: 'tool(lookup)', max: 1000, per: 'day', by: '$tenant' }],
    },
  ],
  'with facts that take a while': [
    SHOP,
    { tools: { lookup: { facts: () => setTimeout(20, {}) } } },
  ],
  'with facts': [SHOP, { tools: { lookup: { facts: () => ({ mine: true }) } } }],
};

/** Transactions and round trips, from a session's start to the answer after one call. */
const COSTS = {
  'AI SDK': {
    plain: [6, 25],
    'with a budget and a shared limit': [7, 34],
    'with facts': [7, 29],
    'with facts that take a while': [8, 33],
  },
  LangChain: { plain: [7, 29] },
  'OpenAI Agents': { plain: [7, 29] },
};

describe('on PostgreSQL', { skip: !programs && missing('PostgreSQL') }, () => {
  const statements = [];
  let server;
  let pool;
  let store;
  before(async () => {
    server = await startPostgres();
    pool = new pg.Pool({ connectionString: server.url() });
    pool.on('connect', (client) => {
      const query = client.query.bind(client);
      client.query = (text, values) => statements.push(text) && query(text, values);
    });
    store = new PostgresStore(pool);
    // The first session also makes the tables, and stores its policy.
    for (const [policy] of Object.values(SETUPS)) await loadPolicy(policy).storedSession(store);
  });
  after(() => pool.end().finally(server.remove));

  for (const [framework, costs] of Object.entries(COSTS)) {
    for (const [setup, [transactions, trips]] of Object.entries(costs)) {
      for (const stream of [false, true]) {
        const name = `${framework}, ${setup}${stream ? ', streaming' : ''}`;
        test(`${name}: a message with one call takes ${transactions} transactions`, async () => {
          const [policy, options] = SETUPS[setup];
          statements.length = 0;
          const session = await loadPolicy(policy).storedSession(store, { vars: { tenant: 'a' } });
          const chat = new Conversation(DRIVERS[framework], stream, session, options);
          await chat.say('Where is it?', [lookup('l1')], 'On its way.');
          const begun = statements.filter((text) => text.startsWith('BEGIN'));
          const reads = statements.filter((text) => text.includes('toolgate_snapshot'));
          assert.deepEqual(
            [begun.length, reads.length, statements.length],
            [transactions, 0, trips],
          );
          const { totals } = (await session.status()).agents[0];
          assert.deepEqual(totals, { calls: 1, turns: 2, tokens: 30, cost: 0 });
        });
      }
    }
  }
});

const stored = (changes, store = new MemoryStore()) =>
  loadPolicy({ ...SHOP, ...changes }).storedSession(store);
const tokensOf = async (session) => (await session.status()).agents[0].totals.tokens;

for (const [framework, driver] of Object.entries(DRIVERS)) {
  test(`${framework}: a reply is charged though the look-up of its call's facts throws`, async () => {
    const session = await stored();
    const facts = () => Promise.reject(new Error('The orders are down.'));
    const chat = new Conversation(driver, false, session, { tools: { lookup: { facts } } });
    await assert.rejects(chat.say('Go.', [lookup('l1')]), /The orders are down/);
    assert.equal(await tokensOf(session), 15);
  });

  test(`${framework}: a reply is charged while the look-up of its call's facts hangs`, async () => {
    const session = await stored();
    const facts = async () => {
      while (!(await tokensOf(session))) await setTimeout(1);
      return {};
    };
    const chat = new Conversation(driver, false, session, { tools: { lookup: { facts } } });
    await chat.say('Go.', [lookup('l1')], 'Done.');
    assert.equal(await tokensOf(session), 30);
  });

  test(`${framework}: a call is claimed in the store before it runs`, async () => {
    const store = new MemoryStore();
    const session = await stored({}, store);
    const chat = new Conversation(driver, false, session);
    chat.tools.lookup.run = async () => {
      const other = await loadPolicy(SHOP).resume(store, session.id);
      return (await other.run(lookup('l1'), assert.fail)).decision.code;
    };
    await chat.say('Go.', [lookup('l1')], 'Done.');
    assert.equal(chat.told('l1'), 'already_started');
  });
}

describe('the AI SDK', () => {
  const generate = (session, replies, { tools = ai.toolsOf(shopTools([])), ...settings } = {}) => {
    const model = ai.modelOf(scripted(replies));
    return generateText(ai.adapter.gate(session, { model, tools, prompt: 'Go.', ...settings }));
  };

  for (const [what, made] of Object.entries({
    'does not fit its schema': { id: 'l1', tool: 'lookup', args: {} },
    'is of no tool': { id: 'x1', tool: 'nothing', args: {} },
  })) {
    test(`a run that ends at a call which ${what} has been charged`, async () => {
      const session = await stored();
      await generate(session, [[made]]);
      assert.equal(await tokensOf(session), 15);
    });
  }

  test('a run that throws between a reply and its call has been charged', async () => {
    const session = await stored();
    const tools = ai.toolsOf(shopTools([]));
    tools.lookup.needsApproval = () => assert.fail('A callback is at fault.');
    await assert.rejects(generate(session, [[lookup('l1')]], { tools }), /at fault/);
    assert.equal(await tokensOf(session), 15);
  });

  test("a reply is charged though the store fails its call's transaction", async () => {
    const memory = new MemoryStore();
    let failures = 0;
    const store = {
      session: (id) => memory.session(id),
      transact: (id, step) =>
        failures-- > 0 ? Promise.reject(new Error('It is down.')) : memory.transact(id, step),
    };
    const session = await stored({}, store);
    const ran = [];
    const tools = ai.toolsOf(shopTools(ran));
    tools.lookup.needsApproval = () => {
      failures = 1;
      return false;
    };
    await generate(session, [[lookup('l1')]], { tools });
    assert.deepEqual([ran, await tokensOf(session)], [[], 15]);
  });

  test('arguments that a callback changes after the claim are judged again', async () => {
    const session = await stored({
      allow: ['tool(refund)'],
      limits: [{ match: 'tool(refund)', sum: 'amount', max: 50 }],
    });
    const ran = [];
    await generate(session, [[refund('r1', 20)], 'Done.'], {
      tools: ai.toolsOf(shopTools(ran)),
      stopWhen: isStepCount(2),
      onToolExecutionStart: ({ toolCall }) => Object.assign(toolCall.input, { amount: 90 }),
    });
    assert.deepEqual([ran, (await session.usage())[0].used], [[], 0]);
  });
});
