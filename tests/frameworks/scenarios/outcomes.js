// What a chat client and the model learn of calls that did not run at once.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { call, lookup, refund } from '../world.js';

/** The news of queued calls in the model's latest request. */
const newsIn = (chat) =>
  chat.seen.at(-1).input.flatMap(({ text }) => (/^This is news/.test(text) ? [text] : []));

export default function outcomes(start, { adapter, toolsOf }) {
  const answer = (chat, { request }, fields) =>
    adapter.answerQueued(chat.scope, toolsOf(chat.tools), { request, role: 'manager', ...fields });

  test('a field tells a queued call from a denied one, and shows no rule', async () => {
    const { chat, session } = await start();
    const calls = [refund('r1', 500), call('w1', 'wipe'), lookup('l1')];
    const { statusOf } = await chat.say('Go.', calls, 'Done.');
    const [{ request, ask }] = await session.pending();
    const user_message = 'This has been sent for approval.';
    const queued = { status: 'queued', code: ask.code, user_message, request };
    assert.deepEqual(
      calls.map(({ id }) => statusOf(id)),
      [
        queued,
        { status: 'denied', code: 'deny_rule', user_message: 'The assistant cannot do this.' },
        undefined,
      ],
    );
    const again = await chat.say('Again.', [refund('r2', 500), lookup('w1')], 'Done.');
    assert.deepEqual([again.statusOf('r2'), again.statusOf('w1')], [queued, undefined]);
  });

  test('the model hears once of each queued call that has ended', async () => {
    let now = 0;
    const { chat, session } = await start({ approval: { timeout: '1h' } }, { clock: () => now });
    chat.news = {};
    await chat.say(
      'Go.',
      [500, 600, 700, 800].map((amount, n) => refund(`r${n}`, amount)),
      'Wait.',
    );
    await chat.say('And?', 'Not yet.');
    assert.deepEqual(newsIn(chat), []);

    const [paid, edited, refused, expired] = await session.pending();
    const { output } = await answer(chat, paid, { approve: true });
    await answer(chat, edited, { approve: true, args: refund('r1').args });
    await answer(chat, refused, { approve: false, reason: 'It was worn.' });
    chat.news = { outputs: { [paid.request]: output } };
    await chat.say('And now?', 'Three have ended.');
    const [, ...lines] = newsIn(chat)[0].split('\n');
    assert.equal(lines.length, 3);
    assert.match(lines[0], /`r0`.*was approved, and has run.*"refunded 500 on order-7"/);
    assert.match(lines[1], /`r1`.*approved with changed arguments, and has run\.$/);
    assert.match(lines[2], /`r2`.*was refused.*It was worn/);

    now += 3_600_001;
    await session.send({ event: 'expire', request: expired.request });
    await chat.say('The last?', 'It has expired.');
    await chat.say('Thanks.', 'Goodbye.');
    assert.equal(newsIn(chat).length, 2);
    assert.match(newsIn(chat)[1], /^.*\n.*`r3`.*not approved in time.*$/);
  });

  test('a call that the user answered is no news', async () => {
    const { chat } = await start();
    chat.news = {};
    await chat.say('Go.', [refund('r0', 500)], 'It is queued.');
    await chat.answer(await chat.say('Refund it.', [refund('r1')]), { r1: true }, 'Done.');
    await chat.say('Thanks.', 'Goodbye.');
    assert.deepEqual(newsIn(chat), []);
  });

  test('the news follows a call to the request that took the place of its first', async () => {
    const { chat, session } = await start({
      ask: [
        { match: 'tool(refund)', when: { amount: { gt: 100 } }, approver: 'manager' },
        { match: 'tool(refund)', when: { amount: { gt: 1000 } }, approver: 'director' },
      ],
    });
    chat.news = {};
    await chat.say('Go.', [refund('r1', 500)], 'It is queued.');
    const edit = { approve: true, args: refund('r1', 2000).args };
    const { decision } = await answer(chat, (await session.pending())[0], edit);
    await chat.say('And?', 'It waits again.');
    await answer(chat, decision, { approve: true, role: 'director' });
    await chat.say('And now?', 'Paid.');
    await chat.say('Thanks.', 'Goodbye.');
    const [first, second, ...more] = newsIn(chat);
    assert.match(first, /waits for another approval/);
    assert.match(second, /^.*\n.*has run\.$/);
    assert.deepEqual(more, []);
  });

  test('a late answer says why it is late, and one to an expired request is a denial', async () => {
    let now = 0;
    const { chat, session } = await start({ approval: { timeout: '1h' } }, { clock: () => now });
    await chat.say('Go.', [refund('r1', 500), refund('r2', 600), refund('r3', 700)], 'Wait.');
    const [paid, refused, expired] = await session.pending();
    await answer(chat, paid, { approve: true, by: 'desk 4' });
    await answer(chat, refused, { approve: false, by: 'desk 5' });
    const isLate = (request, message) =>
      assert.rejects(answer(chat, request, { approve: true }), {
        code: 'unknown_request',
        message,
      });
    await isLate(paid, /approved by `desk 4` just now, and its call has run/);
    await isLate(refused, /refused by `desk 5`/);

    now += 3_600_001;
    for (const _ of ['overdue', 'ended']) {
      const { status, decision } = await answer(chat, expired, { approve: true });
      assert.deepEqual([status, decision.code], ['denied', 'expired']);
    }
    assert.equal(chat.ran.length, 1);
  });
}
