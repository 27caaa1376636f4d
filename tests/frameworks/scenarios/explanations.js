import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lookup, refund } from '../world.js';

const REQUIRED = { explanation: { required: true } };

export default function explanations(start, { adapter }) {
  const hadTools = (chat) => chat.seen.map(({ tools }) => tools.length > 0);

  test('each result is explained in a turn with no tools, and the run goes on', async () => {
    const notices = [];
    const { chat } = await start(REQUIRED, { onNotice: ({ notice }) => notices.push(notice) });
    const replies = [[lookup('l1')], 'Found 7.', [lookup('l2', 'order-8')], 'Found 8.', 'Both.'];
    const { text } = await chat.say('Find both.', ...replies);
    assert.deepEqual([text, hadTools(chat)], ['Both.', [true, false, true, false, true]]);
    const [result, reminder] = chat.seen[1].input.slice(-2);
    assert.equal(result.result, 'l1');
    assert.match(reminder.text, /REMINDER/);
    const [explanation, onward] = chat.seen[2].input.slice(-2);
    assert.deepEqual([explanation.text, onward.role], ['Found 7.', 'user']);
    assert.deepEqual(notices.slice(0, 2), ['tools_withheld', 'tools_restored']);
  });

  test('a withheld tool that is called anyway does not run', async () => {
    const { chat } = await start(REQUIRED);
    const both = { text: 'Found 7.', calls: [lookup('l2', 'order-8')] };
    const { text } = await chat.say('Go.', [lookup('l1')], both, 'Done.');
    assert.match(chat.told('l2'), /has to be explained/);
    assert.deepEqual([text, chat.ran], ['Done.', ['found order-7']]);
  });

  test('of several calls only the first runs, and the others are told why', async () => {
    const { chat } = await start(REQUIRED);
    await chat.say('Go.', [lookup('l1'), lookup('l2', 'order-8')], 'Found 7.', 'Done.');
    assert.match(chat.told('l2'), /Only the first call/);
    assert.deepEqual(chat.ran, ['found order-7']);
  });

  test('an approved call is explained too', async () => {
    const { chat } = await start(REQUIRED);
    const paused = await chat.say('Refund it.', [refund('r1')]);
    const { text } = await chat.answer(paused, { r1: true }, 'Refunded 20.', 'Done.');
    assert.deepEqual([text, hadTools(chat)], ['Done.', [true, false, true]]);
  });

  test('a model that will not explain is asked three times, then stopped', async () => {
    const { chat } = await start(REQUIRED);
    await assert.rejects(
      chat.say('Go.', [lookup('l1')], '', ' ', ''),
      (error) => adapter.stopOf(error)?.code === 'explanation_missing',
    );
    assert.deepEqual(hadTools(chat), [true, false, false, false]);
  });

  test('going on after an explanation does not clear a loop', async () => {
    const { chat } = await start({ ...REQUIRED, safeguards: { repeat_call_limit: 2 } });
    const replies = [1, 2, 3].flatMap((n) => [[lookup(`l${n}`)], 'Found 7.']);
    await assert.rejects(
      chat.say('Go.', ...replies),
      (error) => adapter.stopOf(error)?.code === 'repeat_call_limit',
    );
    assert.equal(chat.ran.length, 2);
  });
}
