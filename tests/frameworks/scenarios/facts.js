// Facts and edits: a call is judged on how things stand when it runs.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { CAPPED, SHOP } from '../world.js';

const refundOf = (order, amount = 400) => ({ id: order, tool: 'refund', args: { order, amount } });
const THREE = ['a', 'b', 'c'].map((order) => refundOf(order));

export default function facts(start, { adapter, toolsOf }) {
  /** A shop that may pay out 500 in all, which the gate learns only through facts. */
  async function capped(changes, settings, till = { paid: 0 }) {
    const tools = { refund: { facts: async () => ({ left: 500 - till.paid }) } };
    const { chat, session } = await start({ ...CAPPED, ...changes }, { tools, ...settings });
    chat.tools.refund.run = async ({ amount }) => {
      await setImmediate();
      till.paid += amount;
      return 'Refunded.';
    };
    const approve = ({ request }, fields, options) => {
      const answer = { request, approve: true, role: 'manager', ...fields };
      return adapter.answerQueued(session, toolsOf(chat.tools), answer, options);
    };
    return { chat, session, till, approve, options: { tools } };
  }

  /** Requests that this session's gates never saw, as in another process. */
  async function storedElsewhere(session, calls) {
    for (const call of calls) await session.send({ event: 'call', ...call, facts: { left: 500 } });
    return session.pending();
  }
  const gists = (outcomes) => outcomes.map(({ status, decision }) => `${status} ${decision.code}`);
  const ONE_PAID = ['done approved', 'denied deny_rule', 'denied deny_rule'];

  test('queued calls are judged on fresh facts, though the answer brings no options', async () => {
    const { chat, session, till, approve } = await capped();
    await chat.say('Go.', THREE, 'Queued.');
    const outcomes = [];
    for (const pending of await session.pending()) outcomes.push(await approve(pending));
    assert.deepEqual([till.paid, gists(outcomes)], [400, ONE_PAID]);
  });

  test('answers that arrive at once are judged in turn, across conversations', async () => {
    const till = { paid: 0 };
    const answers = [];
    for (const call of THREE) {
      const { session, approve, options } = await capped({}, {}, till);
      const [pending] = await storedElsewhere(session, [call]);
      answers.push(() => approve(pending, {}, options));
    }
    const outcomes = await Promise.all(answers.map((answer) => answer()));
    assert.deepEqual([till.paid, gists(outcomes)], [400, ONE_PAID]);
  });

  test('where fresh facts cannot be had, the error says what to pass, and the request waits', async () => {
    const { session, till, approve, options } = await capped();
    const [first, second] = await storedElsewhere(session, THREE);
    const error = { code: 'bad_argument', message: /\{ tools: \{ refund: \{ facts \} \} \}/ };
    await assert.rejects(approve(first), error);
    await assert.rejects(approve(first, { args: refundOf('a', 200).args }), error);
    assert.equal((await approve(second, { approve: false })).status, 'denied');
    assert.equal((await approve(first, {}, options)).status, 'done');
    assert.equal(till.paid, 400);
  });

  test('facts that `gate` had as a value are not taken for fresh ones', async () => {
    const { chat, session, till, approve } = await capped(
      {},
      { tools: { refund: { facts: { left: 500 } } } },
    );
    await chat.say('Go.', THREE, 'Queued.');
    const [first] = await session.pending();
    await assert.rejects(approve(first), { code: 'bad_argument' });
    assert.equal((await approve(first, { facts: { left: 100 } })).decision.code, 'deny_rule');
    assert.equal(till.paid, 0);
  });

  test('a fact that is only tested for being there is not taken from the store either', async () => {
    const deny = [{ match: 'tool(refund)', when: { '$facts.left': { exists: false } } }];
    const { session, approve } = await capped({ deny });
    const [first] = await storedElsewhere(session, THREE);
    await assert.rejects(approve(first), { code: 'bad_argument' });
  });

  test('a fact that was absent when the call was queued may be there by now', async () => {
    const deny = [{ match: 'tool(refund)', when: { '$facts.paid_at': { exists: true } } }];
    const { session, approve } = await capped({ deny });
    const [first] = await storedElsewhere(session, THREE);
    await assert.rejects(approve(first), { code: 'bad_argument' });
    assert.equal((await approve(first, { facts: {} })).status, 'done');
  });

  test('options that miss the tool do not let a call through without its facts', async () => {
    const tools = { refund_order: { facts: () => ({ left: 500 }) } };
    const { chat, session, till, approve } = await capped({}, { tools });
    await chat.say('Go.', [refundOf('a', 900)], 'Queued.');
    const [first] = await session.pending();
    await assert.rejects(approve(first, {}, { tools }), { code: 'bad_argument' });
    assert.equal(till.paid, 0);
  });

  test('a misspelt option leaves the request waiting', async () => {
    const { session, approve } = await capped({ deny: [] });
    const [first] = await storedElsewhere(session, THREE);
    await assert.rejects(approve(first, {}, { tools: { refund: { sever: 'shop' } } }), /sever/);
    assert.equal((await approve(first)).status, 'done');
  });

  test('facts are looked up once for an answer, so a flaky source cannot spend it in vain', async () => {
    const { session, approve } = await capped();
    const [first] = await storedElsewhere(session, THREE);
    const left = [500];
    const facts = () => ({ left: left.pop() ?? assert.fail('Asked twice.') });
    assert.equal((await approve(first, {}, { tools: { refund: { facts } } })).status, 'done');
  });

  test('an approved tool may answer another request', async () => {
    const { chat, session, approve } = await capped();
    await chat.say('Go.', THREE.slice(0, 2), 'Queued.');
    const [first, second] = await session.pending();
    chat.tools.refund.run = async ({ order }) =>
      order === 'a' ? (await approve(second)).output : order;
    assert.equal((await approve(first)).output, 'b');
  });

  test('`failed` holds for a queued call, though the answer brings no options', async () => {
    const tools = { refund: { failed: (output) => output === 'Refunded.' } };
    const marks = { paid: { set_by: ['tool(refund)'] } };
    const deny = [{ match: 'tool(lookup)', unless_after: 'paid' }];
    const { chat, session, approve } = await capped({ marks, deny }, { tools });
    await chat.say('Go.', [refundOf('a')], 'Queued.');
    await approve((await session.pending())[0]);
    assert.equal((await session.explain({ tool: 'lookup' })).decision.code, 'deny_rule');
  });

  test("the session's approver may hold all the asks of a reply, and each is then judged in turn", async () => {
    const all = Promise.withResolvers();
    let asks = 0;
    const approver = () => {
      if (++asks === THREE.length) all.resolve(true);
      return all.promise;
    };
    const { chat, till } = await capped({ ask: [] }, { approver });
    await chat.say('Go.', THREE, 'Done.');
    assert.equal(till.paid, 400);
  });

  test('facts that the policy does not read need not be passed', async () => {
    const { session, approve } = await capped({ deny: SHOP.deny });
    const [first] = await storedElsewhere(session, THREE);
    assert.equal((await approve(first)).status, 'done');
  });

  test('a lookup that fails leaves the request waiting, and holds up no other', async () => {
    const { session, approve, options } = await capped();
    const [first] = await storedElsewhere(session, THREE);
    const down = { tools: { refund: { facts: () => Promise.reject(new Error('down')) } } };
    await assert.rejects(approve(first, {}, down), /down/);
    assert.equal((await approve(first, {}, options)).status, 'done');
  });

  test('facts that have gone missing are not made up for by the stored ones', async () => {
    const { session, till, approve } = await capped();
    const [first] = await storedElsewhere(session, THREE);
    const { status } = await approve(
      first,
      {},
      { tools: { refund: { facts: () => ({ left: undefined }) } } },
    );
    assert.deepEqual([status, till.paid], ['pending', 0]);
  });

  test("a queued call's edit is judged on its own facts, and leaves no request behind", async () => {
    const { chat, session, till, approve } = await capped();
    await chat.say('Go.', THREE.slice(0, 2), 'Queued.');
    const [first, second] = await session.pending();
    const outcomes = [
      await approve(first, { args: refundOf('a', 300).args }),
      await approve(second, { args: refundOf('b', 300).args }),
    ];
    assert.deepEqual([till.paid, gists(outcomes)], [300, ONE_PAID.slice(0, 2)]);
    assert.deepEqual(await session.pending(), []);
  });

  test('what an edit asks about next still needs the role', async () => {
    const ask = [...SHOP.ask, { match: 'tool(refund)', when: { order: { eq: 'z' } } }];
    const { chat, session, till, approve } = await capped({ ask });
    await chat.say('Go.', [refundOf('a')], 'Queued.');
    const [first] = await session.pending();
    const { status, decision } = await approve(first, { args: refundOf('z').args });
    assert.deepEqual([status, decision.role], ['pending', 'manager']);
    await assert.rejects(approve(decision, { role: undefined }), { code: 'role_required' });
    await approve(decision);
    assert.equal(till.paid, 400);
  });

  test('an edit that does not fit the schema leaves the request waiting', async () => {
    const { chat, session, till, approve } = await capped({ deny: [] });
    await chat.say('Go.', [refundOf('a')], 'Queued.');
    const before = await session.pending();
    for (const args of [{ order: 'a', amount: '200' }, { order: 'a' }, 'less']) {
      const error = { code: 'bad_argument', message: /do not fit `refund`.*(amount|object)/s };
      await assert.rejects(approve(before[0], { args }), error);
    }
    assert.deepEqual(await session.pending(), before);
    await approve(before[0], { args: refundOf('a', 200).args });
    assert.equal(till.paid, 200);
  });

  test("an edit by the session's approver is asked about once, and has to fit the schema", async () => {
    const edits = [50, '60'];
    const approver = ({ call }) => ({
      approve: true,
      args: { ...call.args, amount: edits.shift() },
    });
    const { chat, till } = await capped({}, { approver });
    await chat.say('Go.', [refundOf('a', 90)], [refundOf('b', 90)], 'Done.');
    assert.equal(till.paid, 50);
    assert.match(chat.told('b'), /did not run.*do not fit `refund`/);
  });

  test('of calls in one reply, each is judged on what the others did', async () => {
    const { chat, till } = await capped({ ask: [], allow: ['tool(refund)'] });
    await chat.say('Go.', THREE, 'Done.');
    assert.equal(till.paid, 400);
  });

  test('of paused calls that are approved together, each is judged on what the others did', async () => {
    const { chat, till } = await capped({ ask: [] });
    await chat.answer(await chat.say('Go.', THREE), { a: true, b: true, c: true }, 'Done.');
    assert.equal(till.paid, 400);
  });

  test('calls with no facts to look up still run side by side', async () => {
    const { chat } = await start({ ask: [], allow: ['tool(refund)'] });
    const all = Promise.withResolvers();
    chat.tools.refund.run = ({ order }) => {
      if (chat.ran.push(order) === THREE.length) all.resolve('Refunded.');
      return all.promise;
    };
    await chat.say('Go.', THREE, 'Done.');
    assert.equal(chat.told('a'), 'Refunded.');
  });
}
