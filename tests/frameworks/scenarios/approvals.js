import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { lookup, refund } from '../world.js';

const REFUNDED = 'refunded 20 on order-7';
const STALE = /did not run.*used already/;

export default function approvals(start, { adapter, toolsOf }) {
  test('of parallel calls, one runs while the other waits, and each runs once', async () => {
    const { chat, session } = await start();
    const paused = await chat.say('Refund it.', [lookup('l1'), refund('r1')]);
    assert.deepEqual([paused.paused, chat.ran], [['r1'], ['found order-7']]);
    const { text } = await chat.answer(paused, { r1: true }, 'Done.');
    assert.deepEqual([text, chat.ran], ['Done.', ['found order-7', REFUNDED]]);
    assert.deepEqual([chat.told('r1'), await session.pending()], [REFUNDED, []]);
  });

  test('two requests get an answer each, and a refusal closes its request', async () => {
    const { chat, session } = await start();
    const paused = await chat.say('Refund both.', [refund('r1', 30), refund('r2')]);
    await chat.answer(paused, { r1: 'Not that one.', r2: true }, 'Done.');
    assert.match(chat.told('r1'), /Not that one/);
    assert.deepEqual([chat.ran, await session.pending()], [[REFUNDED], []]);

    await chat.answer(paused, { r1: true, r2: true }, 'Done.');
    assert.deepEqual(chat.ran, [REFUNDED]);
  });

  test('an approved history sent again runs nothing, even what is now allowed', async () => {
    const { chat, session } = await start();
    const paused = await chat.say('Refund it.', [refund('r1')]);
    await chat.answer(paused, { r1: true }, 'Done.');
    await chat.answer(paused, { r1: true }, 'Done.');
    assert.match(chat.told('r1'), STALE);
    await session.send({ event: 'grant', rule: 'tool(refund)' });
    await chat.answer(paused, { r1: true }, 'Done.');
    assert.deepEqual([chat.ran, await session.pending()], [[REFUNDED], []]);
  });

  test('an approved history sent five times at once runs the tool once', async () => {
    const { chat, session } = await start();
    const paused = await chat.say('Refund it.', [refund('r1')]);
    await Promise.all(Array.from({ length: 5 }, () => chat.answer(paused, { r1: true }, 'Done.')));
    assert.deepEqual([chat.ran, await session.pending()], [[REFUNDED], []]);
  });

  test('a remembered approval runs its call once, though a second resume is slow to start it', async () => {
    const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
    let isSlow = false;
    // Facts are asked for as a run resumes.
    const facts = async () => {
      if (!isSlow) return {};
      reached.resolve();
      return released.promise;
    };
    const { chat, session } = await start({}, { tools: { refund: { facts } } });
    const paused = await chat.say('Refund it.', [refund('r1')]);
    const [{ request }] = await session.pending();
    await session.send({ event: 'resolve', request, approve: true, remember: 'session' });

    isSlow = true;
    const slow = chat.answer(paused, { r1: true }, 'Done.');
    await reached.promise;
    isSlow = false;
    await chat.answer(paused, { r1: true }, 'Done.');
    released.resolve({});
    await slow;
    assert.deepEqual(chat.ran, [REFUNDED]);
    assert.match(chat.told('r1'), STALE);
  });

  test('an old approval does not answer a new request with the same id and arguments', async () => {
    const { chat } = await start();
    const first = await chat.say('Refund it.', [refund('r1')]);
    await chat.answer(first, { r1: true }, 'Done.');
    chat.state = undefined;
    assert.deepEqual((await chat.say('Refund it again.', [refund('r1')])).paused, ['r1']);
    await chat.answer(first, { r1: true }, 'Done.');
    assert.match(chat.told('r1'), STALE);
    assert.deepEqual(chat.ran, [REFUNDED]);
  });

  test('a user who talks past a request closes it', async () => {
    const { chat, session } = await start();
    const paused = await chat.say('Refund it.', [refund('r1')]);
    assert.equal((await chat.say('Never mind.', 'All right.')).text, 'All right.');
    assert.deepEqual(await session.pending(), []);
    await chat.answer(paused, { r1: true }, 'Done.');
    assert.deepEqual(chat.ran, []);
  });

  test('an approval does not cover other arguments', async () => {
    const { chat } = await start();
    const { state } = await chat.say('Refund it.', [refund('r1')]);
    await chat.answer({ state: state.replaceAll('order-7', 'order-8') }, { r1: true }, 'Done.');
    assert.match(chat.told('r1'), /not the call that was put up for approval/);
    assert.deepEqual(chat.ran, []);
  });

  test('an approval from another session runs nothing', async () => {
    const [mine, theirs] = [await start({}, { id: 'mine' }), await start({}, { id: 'theirs' })];
    const paused = await mine.chat.say('Refund it.', [refund('r1')]);
    await theirs.chat.say('Refund it.', [refund('r1')]);
    await theirs.chat.answer(paused, { r1: true }, 'Done.');
    assert.deepEqual(theirs.chat.ran, []);
  });

  test('an approval that comes too late runs nothing', async () => {
    let now = 0;
    const { chat } = await start({ approval: { timeout: '10m' } }, { clock: () => now });
    const paused = await chat.say('Refund it.', [refund('r1')]);
    now += 601_000;
    await chat.answer(paused, { r1: true }, 'Done.');
    assert.match(chat.told('r1'), /in time/);
    assert.deepEqual(chat.ran, []);
  });

  test('a deny that came during the pause holds', async () => {
    const { chat, session } = await start();
    const paused = await chat.say('Refund it.', [refund('r1')]);
    await session.send({ event: 'policy', text: 'deny: [tool(refund)]' });
    await chat.answer(paused, { r1: true }, 'Done.');
    assert.deepEqual(chat.ran, []);
  });

  for (const [how, answer, ran] of [
    ['approved', { approve: true }, [REFUNDED]],
    ['approved and remembered', { approve: true, remember: 'session' }, [REFUNDED]],
    ['refused', { approve: false }, []],
  ]) {
    test(`a request that was ${how} through the session stays so`, async () => {
      const { chat, session } = await start();
      const paused = await chat.say('Refund it.', [refund('r1')]);
      const [{ request }] = await session.pending();
      await session.send({ event: 'resolve', request, ...answer });
      await chat.answer(paused, { r1: true }, 'Done.');
      await chat.answer(paused, { r1: true }, 'Done.');
      assert.deepEqual(chat.ran, ran);
    });
  }

  test("a session's approver answers without a pause, and may edit", async () => {
    const approver = ({ call }) => ({ approve: true, args: { ...call.args, amount: 20 } });
    const { chat } = await start({}, { approver });
    const { text } = await chat.say('Refund it.', [refund('r1', 90)], 'Done.');
    assert.deepEqual([text, chat.ran], ['Done.', [REFUNDED]]);
  });

  test('a call that comes to need approval as it starts is told to ask', async () => {
    const { chat, session } = await start({
      allow: ['tool(refund)'],
      marks: { untrusted: { set_by: ['tool(lookup)'] } },
      ask: [{ match: 'tool(refund)', after: 'untrusted' }],
    });
    await chat.say('Go.', [refund('r1'), lookup('l1')], 'Done.');
    assert.match(chat.told('r1'), /Make the call again/);
    assert.deepEqual([chat.ran, await session.pending()], [['found order-7'], []]);
  });

  test('a call that needs a role is queued, and the server runs it once', async () => {
    const { chat, session } = await start();
    const { text, paused } = await chat.say('Refund it.', [refund('r1', 500)], 'It is queued.');
    assert.deepEqual([text, paused], ['It is queued.', []]);
    assert.match(chat.told('r1'), /queued for an approver with the role `manager`/);
    await chat.say('Meanwhile, where is it?', [lookup('l1')], 'On its way.');

    const [{ request }] = await session.pending();
    const answer = (role) =>
      adapter.answerQueued(session, toolsOf(chat.tools), { request, approve: true, role });
    await assert.rejects(answer('clerk'), { code: 'role_required' });
    const [won, lost] = await Promise.allSettled([answer('manager'), answer('manager')]);
    assert.equal(won.value.output, 'refunded 500 on order-7');
    assert.equal(lost.reason.code, 'unknown_request');
    await assert.rejects(answer('manager'), { code: 'unknown_request' });
    assert.deepEqual(chat.ran, ['found order-7', 'refunded 500 on order-7']);
  });

  test('a queued call can be edited or refused', async () => {
    const { chat, session } = await start();
    await chat.say('Refund both.', [refund('r1', 500), refund('r2', 600)], 'They are queued.');
    const [first, second] = await session.pending();
    const answer = ({ request }, fields) =>
      adapter.answerQueued(session, toolsOf(chat.tools), { request, role: 'manager', ...fields });
    await answer(first, { approve: true, args: refund('r1').args });
    assert.equal((await answer(second, { approve: false })).status, 'denied');
    assert.deepEqual(chat.ran, [REFUNDED]);
  });

  test('a chat client cannot answer a request that has come to need a role', async () => {
    const { chat, session } = await start();
    const paused = await chat.say('Refund it.', [refund('r1')]);
    const text = 'ask: [{ match: tool(refund), approver: manager }]';
    await session.send({ event: 'policy', text });
    await chat.answer(paused, { r1: true }, 'It is queued.');
    assert.match(chat.told('r1'), /queued/);
    assert.deepEqual([chat.ran, (await session.pending())[0].ask.role], [[], 'manager']);
  });
}

export async function acrossProcesses(chat, where) {
  const { state } = await chat.say('Refund it.', [lookup('l1'), refund('r1')]);
  const program = join(import.meta.dirname, '../resume.js');
  const resume = () =>
    JSON.parse(
      execFileSync(process.execPath, [program], { input: JSON.stringify({ ...where, state }) }),
    );
  assert.deepEqual(resume(), { text: 'Done.', ran: [REFUNDED], told: REFUNDED });
  const again = resume();
  assert.deepEqual(again.ran, []);
  assert.match(again.told, STALE);
}

/** Two workers both find an approval unused, and one claims the call only when the other has run it. */
export async function slowToClaim(fast, slow) {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  let lookups = 0;
  // Facts are asked for as a run resumes, and again just before its call is claimed.
  const facts = () => {
    if (++lookups < 2) return {};
    reached.resolve();
    return released.promise;
  };
  slow.options = { tools: { refund: { facts } } };
  const paused = await fast.say('Refund it.', [refund('r1')]);
  const [{ request }] = await fast.scope.pending();
  await fast.scope.send({ event: 'resolve', request, approve: true, remember: 'session' });

  const resuming = slow.answer(paused, { r1: true }, 'Done.');
  await reached.promise;
  await fast.answer(paused, { r1: true }, 'Done.');
  released.resolve({});
  await resuming;
  assert.deepEqual([fast.ran, slow.ran], [[REFUNDED], []]);
  assert.match(slow.told('r1'), STALE);
}
