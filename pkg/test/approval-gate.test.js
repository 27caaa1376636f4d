import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { ApprovalGate } from 'toolgate';

test('a callback is asked about the calls that the settings leave open, and no others', async () => {
  const asked = [];
  const callback = async (...call) => {
    asked.push(call);
    return true;
  };
  const gate = new ApprovalGate({ tool_overrides: { wipe: false }, callback });
  assert.equal(await gate.approved('search'), true);
  assert.equal(await gate.approved('wipe', {}, 'high'), false);
  assert.equal(await gate.approved('refund', { amount: 20 }, 'high'), true);
  assert.deepEqual(gate.lastDecision, { tool: 'refund', approved: true, code: 'approved' });
  assert.deepEqual(asked, [['refund', { amount: 20 }, 'high']]);
});

test('anything but true from a callback is a no, and so is its error', async () => {
  const answers = [false, undefined, null, 1, 'yes', { approve: true }, Promise.resolve('true')];
  const callbacks = [
    ...answers.map((answer) => () => answer),
    () => Promise.reject(new Error('The approver is down.')),
    () => {
      throw new Error('The approver is down.');
    },
  ];
  for (const callback of callbacks) {
    const gate = new ApprovalGate({ callback });
    assert.equal(await gate.approved('refund', {}, 'high'), false);
    assert.deepEqual(gate.lastDecision, { tool: 'refund', approved: false, code: 'refused' });
  }
});

test('a callback has to be a function, and cannot come with streams', () => {
  assert.throws(() => new ApprovalGate({ callback: true }), {
    code: 'bad_argument',
    message: /function/,
  });
  const both = { callback: () => true, input: new PassThrough() };
  assert.throws(() => new ApprovalGate(both), { code: 'bad_argument', message: /not both/ });
});
