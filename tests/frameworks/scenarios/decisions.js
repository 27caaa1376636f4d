import assert from 'node:assert/strict';
import { test } from 'node:test';
import { call, lookup, refund } from '../world.js';

export default function decisions(start, { adapter }) {
  const stopsWith = (run, code) =>
    assert.rejects(run, (error) => {
      assert.equal(adapter.stopOf(error)?.code, code, error);
      assert.equal(adapter.stopOf(error).limit.agent, 'root');
      return true;
    });
  const totals = async (session) => (await session.status()).agents[0].totals;

  test('an allowed call runs, and is counted once', async () => {
    const { chat, session } = await start();
    const { text } = await chat.say('Where is it?', [lookup('l1')], 'On its way.');
    assert.deepEqual([text, chat.told('l1')], ['On its way.', 'found order-7']);
    assert.deepEqual(await totals(session), { calls: 1, turns: 2, tokens: 30, cost: 0 });
  });

  test('a denied tool is not offered, and the model that calls it anyway reads why', async () => {
    const { chat } = await start();
    const { text } = await chat.say('Wipe it.', [call('w1', 'wipe')], 'I may not.');
    assert.deepEqual(chat.seen[0].tools, ['lookup', 'refund', 'crash']);
    assert.match(chat.told('w1'), /did not run.*Nothing is ever wiped/);
    assert.deepEqual([text, chat.ran], ['I may not.', []]);
  });

  test('a tool that fails tells the model, and proves nothing to the policy', async () => {
    const { chat } = await start(
      {
        marks: { checked: { set_by: ['tool(crash)', 'tool(lookup)'] } },
        allow: ['tool(refund)'],
        deny: [{ match: 'tool(refund)', unless_after: 'checked' }],
      },
      { tools: { lookup: { failed: (output) => output === 'found nothing' } } },
    );
    const failures = [call('c1', 'crash'), lookup('l1', 'nothing')];
    await chat.say('Go.', failures, [refund('r1')], [lookup('l2')], [refund('r2', 30)], 'Done.');
    assert.match(chat.told('c1'), /The disk is full|An error occurred/);
    assert.equal(chat.told('l1'), 'found nothing');
    assert.deepEqual(chat.ran, ['found nothing', 'found order-7', 'refunded 30 on order-7']);
  });

  test("the host's facts reach the policy", async () => {
    const { chat } = await start(
      { deny: [{ match: 'tool(lookup)', when: { '$facts.mine': { eq: false } } }] },
      { tools: { lookup: { facts: async ({ order }) => ({ mine: order === 'order-7' }) } } },
    );
    await chat.say('Go.', [lookup('l1', 'order-8'), lookup('l2')], 'Done.');
    assert.deepEqual(chat.ran, ['found order-7']);
  });

  test('a loop is warned of, then stopped, and a person can start the agent again', async () => {
    const { chat } = await start();
    const loop = Array.from({ length: 10 }, (_, n) => [lookup(`l${n}`)]);
    await stopsWith(chat.say('Go.', ...loop), 'repeat_call_limit');
    assert.equal(chat.ran.length, 5);
    assert.deepEqual(
      chat.seen.slice(1).map(({ input }) => input.at(-1).role === 'user'),
      [false, false, true, true, true],
    );
    await chat.say('Once more.', [lookup('again')], 'Done.');
    assert.equal(chat.ran.length, 6);
  });

  test("a reply's cost counts before its calls are judged, and a refusal then stops", async () => {
    const { chat, session } = await start({
      guards: { max_total_cost: 1 },
      prices: { mock: { input: 1, cached: 0.5, output: 2 } },
    });
    const usage = { input: 1_000_000, cached: 400_000, output: 100_000 };
    const paused = await chat.say('Go.', { calls: [lookup('l1')], usage });
    assert.deepEqual([paused.paused, (await totals(session)).cost], [['l1'], 1]);
    await stopsWith(chat.answer(paused, { l1: 'Too dear.' }), 'cost_limit');
    assert.deepEqual(chat.ran, []);
  });

  test('an input over the ceiling never reaches the model', async () => {
    const { chat } = await start({ safeguards: { per_turn_input_max: 1000 } });
    await stopsWith(chat.say('word '.repeat(1000)), 'per_turn_input_exceeded');
    assert.equal(chat.seen.length, 0);
    assert.equal((await chat.say('word '.repeat(700), 'Fine.')).text, 'Fine.');
  });

  test('in shadow mode everything runs', async () => {
    const { chat } = await start({}, { shadow: true });
    await chat.say('Go.', [call('w1', 'wipe')], [refund('r1')], 'Done.');
    assert.deepEqual(chat.ran, ['wiped', 'refunded 20 on order-7']);
  });
}
