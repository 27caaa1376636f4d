import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { ApprovalGate, loadPolicy, terminalApprover } from 'toolgate';
import { gist, inProcess, TOOLS } from './support.js';

function terminal(rules = '', who = {}) {
  const input = new PassThrough();
  const shown = [];
  const approver = terminalApprover({
    input,
    output: { write: (text) => shown.push(text) },
    ...who,
  });
  const session = loadPolicy(rules + TOOLS).session({ approver });
  const refund = (args) => session.run({ tool: 'refund', args }, (approved) => approved);
  return { input, shown, refund };
}

test('asks that come together are shown one at a time', async () => {
  const { input, shown, refund } = terminal();
  const [first, second] = [refund({ order: 'first' }), refund({ order: 'second' })];
  await setImmediate();
  assert.equal(shown.length, 1);
  assert.match(shown[0], /first/);
  input.write('ye');
  input.write('s\r\nn\n');
  assert.deepEqual([(await first).status, (await second).status], ['done', 'denied']);
  assert.match(shown[1], /second/);
  assert.equal(input.listenerCount('data'), 0);
});

test('a person can approve for the session', async () => {
  const { input, refund } = terminal();
  input.end('s\n');
  await refund({ order: 1 });
  assert.equal(gist((await refund({ order: 2 })).decision), 'allow grant');
});

test('`s` refuses where the prompt did not offer it', async () => {
  const { input, shown, refund } = terminal('ask: [tool(refund)]');
  input.end('s\n');
  assert.equal(gist((await refund({})).decision), 'deny refused');
  assert.doesNotMatch(shown[0], /\[s\]/);
});

test('a person can edit, and try again after a slip', async () => {
  const { input, shown, refund } = terminal();
  input.end('e {"amount": \ne {"amount": 5}\n');
  assert.deepEqual((await refund({ amount: 500 })).output, { amount: 5 });
  assert.match(shown[1], /JSON/);
});

test("a refusal's reason reaches the model", async () => {
  const { input, refund } = terminal();
  input.end('n Offer a voucher.');
  assert.match((await refund({})).decision.result, /Offer a voucher/);
});

test('the person at a terminal can hold a role', async () => {
  const rule = 'ask: [{ match: tool(refund), approver: manager }]';
  const { input, refund } = terminal(rule, { role: 'manager' });
  input.end('y\n');
  assert.equal((await refund({})).status, 'done');
});

test('a prompt that expires makes way for the next', async () => {
  const { input, shown, refund } = terminal('approval: { timeout: 20ms }');
  assert.equal(gist((await refund({ order: 1 })).decision), 'deny expired');
  await setImmediate();
  assert.match(shown.at(-1), /expired/);
  assert.equal(input.listenerCount('data'), 0);
});

test('with no terminal an ask is refused, whatever is on standard input', () => {
  const source = `
    import { loadPolicy, terminalApprover } from 'toolgate';
    const session = loadPolicy('manual').session({ approver: terminalApprover() });
    console.log((await session.run({ tool: 't', args: {} }, () => {})).decision.code);`;
  assert.equal(inProcess(source, { input: 'y\n' }), 'no_approver\n');
});

test('the approval gate prompts on the standard streams', () => {
  const source = `
    import { ApprovalGate } from 'toolgate';
    const gate = new ApprovalGate();
    console.log(await gate.approved('a', {}, 'high'), await gate.approved('b', {}, 'high'));`;
  assert.match(inProcess(source, { input: 'y\n' }), /true false\n$/);
});

test('an approval gate refuses bad settings when it is made', () => {
  assert.throws(() => new ApprovalGate({ risk_threshold: 'severe' }), { code: 'bad_argument' });
  assert.throws(() => new ApprovalGate({ autoApprove: true }), /auto_approve/);
});
