import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { DeniedError, loadPolicy, MemoryStore } from 'toolgate';
import { gist, neverRuns, TOOLS } from './support.js';

const kinds = {
  'in this process': (policy, options) => policy.session(options),
  'in a store': (policy, options) => policy.storedSession(new MemoryStore(), options),
};

const denied = (expected) => (error) => {
  assert.ok(error instanceof DeniedError, error);
  assert.equal(gist(error.decision), expected);
  return true;
};

/** How many identical calls run before the gate stops them, at most 8. */
async function callsUntilStopped(session, tool) {
  for (let calls = 0; calls < 8; calls++) {
    const outcome = await session.run({ tool: 'search', args: {} }, () => tool(calls));
    if (outcome.status === 'denied') return calls;
    assert.equal(outcome.receipt.ok, true);
  }
  return 8;
}

for (const [kind, begin] of Object.entries(kinds)) {
  const open = async (rules = '', options = {}) => begin(loadPolicy(rules + TOOLS), options);

  describe(`wrap, on a session ${kind}`, () => {
    test('an allowed call runs with all its parameters, at the time of the clock', async () => {
      const session = await open('', { clock: () => 1234 });
      const search = session.wrap('search', async ({ q }, suffix) => q + suffix);
      assert.equal(await search({ q: 'cat' }, 's'), 'cats');
      const { now, agents } = await session.status();
      assert.deepEqual([now, agents[0].totals.calls], [1234, 1]);
    });

    test('a denied call throws its decision, in words for the model', async () => {
      const session = await open('deny: [{ match: tool(refund), reason: Ask billing. }]');
      const refund = session.wrap('refund', neverRuns);
      await assert.rejects(refund({}), denied('deny deny_rule'));
      await assert.rejects(refund({}), /Ask billing/);
    });

    test('the approver sees the call, and only a yes runs it', async () => {
      const answers = [true, { approve: true }, false, 'yes', undefined];
      const seen = [];
      const approver = ({ call, ask }) => {
        seen.push([call.tool, call.args.n, ask.code]);
        return answers[call.args.n];
      };
      const refund = (await open('', { approver })).wrap('refund', ({ n }) => n);
      for (const n of [0, 1]) assert.equal(await refund({ n }), n);
      for (const n of [2, 3, 4]) await assert.rejects(refund({ n }), denied('deny refused'));
      assert.deepEqual(
        seen,
        answers.map((_, n) => ['refund', n, 'risk_threshold']),
      );
    });

    test('with no approver an ask is denied, and a spent budget stops', async () => {
      const session = await open('guards: { max_total_cost: 1 }');
      await assert.rejects(session.wrap('refund', neverRuns)({}), denied('deny no_approver'));
      assert.deepEqual(await session.pending(), []);
      await session.send({ event: 'response', cost: 1 });
      await assert.rejects(session.wrap('search', neverRuns)({}), denied('stop cost_limit'));
    });

    test('an edit is what runs, and is judged again with its own facts', async () => {
      const rule = 'deny: [{ match: tool(refund), when: { $facts.value: { gt: 100 } } }]';
      let edit = 'small';
      const session = await open(rule, {
        approver: () => ({ approve: true, args: { order: edit } }),
      });
      const facts = async ({ order }) => ({ value: order === 'large' ? 500 : 5 });
      const refund = session.wrap('refund', ({ order }) => order, { facts });
      assert.equal(await refund({ order: 'first' }), 'small');
      edit = 'large';
      await assert.rejects(refund({ order: 'second' }), denied('deny deny_rule'));
    });

    test('an edit is asked about once, and a limit counts its facts', async () => {
      const rules = `
deny: [{ match: tool(refund), when: { $facts.value: { gt: 100 } } }]
limits: [{ match: tool(refund), sum: $facts.value, max: 100 }]`;
      const asked = [];
      const approver = ({ ask }) => asked.push(ask.code) && { approve: true, args: { value: 60 } };
      const session = await open(rules, { approver });
      const refund = session.wrap('refund', ({ value }) => value, { facts: (args) => args });
      assert.equal(await refund({ value: 5 }), 60);
      await assert.rejects(refund({ value: 6 }), denied('deny usage_limit'));
      assert.deepEqual(asked, ['risk_threshold', 'risk_threshold']);
    });

    test('calls that are approved together are each judged on what the others did', async () => {
      const rule = 'deny: [{ match: tool(refund), when: { amount: { gt: $facts.left } } }]';
      const session = await open(rule, { approver: () => true });
      let paid = 0;
      const pay = async ({ amount }) => {
        await new Promise(setImmediate);
        paid += amount;
      };
      const refund = session.wrap('refund', pay, { facts: () => ({ left: 500 - paid }) });
      await Promise.allSettled([1, 2, 3].map((order) => refund({ order, amount: 400 })));
      assert.equal(paid, 400);
    });

    test('an approved call with facts may call its own tool', async () => {
      const session = await open('ask: [tool(count)]', { approver: () => true });
      const down = async ({ n }) => (n ? 1 + (await count({ n: n - 1 })) : 0);
      const count = session.wrap('count', down, { facts: () => ({}) });
      assert.equal(await count({ n: 2 }), 2);
    });

    test('calls with facts that need no approval run side by side', async () => {
      const session = await open('allow: [tool(meet)]');
      const waiting = [];
      const arrive = () =>
        new Promise((leave) => {
          if (waiting.push(leave) === 2) for (const each of waiting) each('met');
        });
      const meet = session.wrap('meet', arrive, { facts: () => ({}) });
      assert.deepEqual(await Promise.all([meet({ n: 1 }), meet({ n: 2 })]), ['met', 'met']);
    });

    test('an edit keeps facts that were given as a value', async () => {
      const rule = 'deny: [{ match: tool(refund), when: { $facts.frozen: { eq: true } } }]';
      let asks = 0;
      const session = await open(rule, {
        approver: () => ({ approve: true, args: { n: ++asks } }),
      });
      const refund = session.wrap('refund', ({ n }) => n, { facts: { frozen: false } });
      assert.equal(await refund({ n: 0 }), 1);
    });

    test('arguments that change while a person decides are asked about again', async () => {
      const args = { amount: 5 };
      const shown = [];
      const approver = ({ call }) => {
        shown.push(call.args.amount);
        args.amount = 5000;
        return shown.length === 1;
      };
      const refund = (await open('', { approver })).wrap('refund', neverRuns);
      await assert.rejects(refund(args), denied('deny refused'));
      assert.deepEqual(shown, [5, 5000]);
    });

    test('an approver that throws, or lacks the role, leaves nothing pending', async () => {
      const broken = await open('', { approver: () => Promise.reject(new Error('chat is down')) });
      await assert.rejects(broken.wrap('refund', neverRuns)({}), /chat is down/);
      const rule = 'ask: [{ match: tool(refund), approver: manager }]';
      const clerk = await open(rule, { approver: () => true });
      await assert.rejects(clerk.wrap('refund', neverRuns)({}), { code: 'role_required' });
      assert.deepEqual([await broken.pending(), await clerk.pending()], [[], []]);
    });

    test('an ask that nobody answers expires, and the approver is told', async () => {
      let given;
      const approver = (_, { signal }) => {
        given = signal;
        return new Promise(() => {});
      };
      const session = await open('approval: { timeout: 20ms }', { approver });
      await assert.rejects(session.wrap('refund', neverRuns)({}), denied('deny expired'));
      assert.equal(given.aborted, true);
    });

    test('a refusal from elsewhere outlasts a later yes', async () => {
      const approver = async ({ request }) => {
        await session.send({ event: 'resolve', request, approve: false });
        return true;
      };
      const session = await open('', { approver });
      await assert.rejects(session.wrap('refund', neverRuns)({}), denied('deny refused'));
    });

    test('a call that is running cannot be started again', async () => {
      const session = await open();
      const call = { id: 'a', tool: 'search', args: {} };
      const { output } = await session.run(call, () => session.run(call, neverRuns));
      assert.equal(gist(output.decision), 'deny already_started');
    });

    test('a throw is passed on, and settled as a failure', async () => {
      const session = await open('explanation: { required: true }');
      const error = new RangeError('out of stock');
      const outcome = await session.run({ tool: 'search', args: {} }, () => Promise.reject(error));
      assert.deepEqual([outcome.status, outcome.error], ['failed', error]);
      assert.match(outcome.receipt.reminder, /REMINDER/);
      const search = (await open()).wrap('search', () => Promise.reject(error));
      await assert.rejects(search({}), error);
    });

    test('arguments that JSON would change never reach the tool', async () => {
      const search = (await open()).wrap('search', neverRuns);
      await assert.rejects(search({ limit: Number.NaN }), { code: 'bad_event' });
    });

    test('arguments that are no object are a bad event', async () => {
      const search = (await open()).wrap('search', neverRuns);
      await assert.rejects(search('cats'), { code: 'bad_event', message: /expected an object/ });
    });

    test('any output is reported, so that a loop is told from progress', async () => {
      const cyclic = (n) => {
        const value = { n };
        value.self = value;
        return value;
      };
      const deep = (n) =>
        Array.from({ length: 127 })
          .reduce((inner) => [inner], [])
          .concat(n);
      for (const output of [
        (n) => ({ n }),
        (n) => `${'x'.repeat(100_000)}${n}`,
        (n) => `\ud83d${n}`,
        (n) => ({ [`\ud83d${n}`]: Number.NaN }),
        (n) => new Map([['n', n]]),
        (n) => new Uint8Array([n]),
        (n) => new Uint8Array([n]).buffer,
        (n) => new Error(String(n)),
        (n) => [new Date(n), undefined],
        BigInt,
        cyclic,
        deep,
      ]) {
        assert.equal(await callsUntilStopped(await open(), () => output(0)), 5, String(output));
        assert.equal(await callsUntilStopped(await open(), output), 8, String(output));
      }
    });

    test('an output that cannot be read is like no other', async () => {
      const unreadable = Object.defineProperty({}, 'a', { enumerable: true, get: neverRuns });
      assert.equal(await callsUntilStopped(await open(), () => unreadable), 8);
    });

    test('an output past the limit of an event is still returned', async () => {
      const large = 'x'.repeat(17 << 20);
      const outcome = await (await open()).run({ tool: 'search', args: {} }, () => large);
      assert.deepEqual([outcome.output === large, outcome.receipt.ok], [true, true]);
    });

    test('a reply that ends in half a character still counts', async () => {
      const session = await open();
      await session.send({ event: 'response', text: 'cut \ud83d', usage: { output_tokens: 7 } });
      assert.equal((await session.status()).agents[0].totals.tokens, 7);
    });

    test('a notice names its agent', async () => {
      const records = [];
      const onNotice = ({ notice, agent }) => records.push([notice, agent]);
      const session = await open('explanation: { required: true }', { onNotice });
      await session.send({ event: 'spawn', child: 'kid' });
      await session.wrap('search', () => 1, { agent: 'kid' })({});
      await session.send({ event: 'turn', agent: 'kid' });
      assert.deepEqual(records, [['tools_withheld', 'kid']]);
    });
  });
}
