// What reaches a browser from the AI SDK's UI message stream, through `forClient`.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as ai from 'ai';
import { loadPolicy } from 'toolgate';
import { answerQueued, forClient, gate, outcomeMessages } from 'toolgate/ai';
import { modelOf, toolsOf } from './drivers/ai.js';
import { call, lookup, refund, SHOP, scripted, shopTools } from './world.js';

const SECRET = 'Only staff know this rule.';
const POLICY = {
  ...SHOP,
  ask: [
    { ...SHOP.ask[0], reason: SECRET },
    { match: 'tool(refund)', when: { amount: { eq: 20 } }, reason: SECRET },
  ],
  deny: [{ match: 'tool(wipe)', reason: SECRET }],
};

/** A client that keeps the history, and sends it with each request. */
class Browser {
  ran = [];
  seen = [];
  messages = [];
  tools = toolsOf(shopTools(this.ran));

  constructor(changes) {
    this.session = loadPolicy({ ...POLICY, ...changes }).session();
  }

  say(text, ...replies) {
    this.messages.push({ id: ai.generateId(), role: 'user', parts: [{ type: 'text', text }] });
    return this.#post(replies);
  }

  approve(...replies) {
    const part = this.messages.at(-1).parts.find(({ state }) => state === 'approval-requested');
    part.state = 'approval-responded';
    part.approval.approved = true;
    return this.#post(replies);
  }

  /** The `data` of each of the gate's parts in the latest message, by its call. */
  statuses() {
    const parts = this.messages.at(-1).parts.filter(({ type }) => type === 'data-toolgate');
    return Object.fromEntries(parts.map(({ id, data }) => [id, data]));
  }

  async #post(replies) {
    const { session, tools } = this;
    const history = await ai.convertToModelMessages(this.messages);
    const messages = [...history, ...(await outcomeMessages(session, history))];
    const model = modelOf(scripted(replies, this.seen));
    const result = ai.streamText(
      gate(session, { model, tools, messages, stopWhen: ai.isStepCount(9) }),
    );
    const sent = ai.toUIMessageStream({ stream: result.stream, onError: String });
    const chunks = await Array.fromAsync(sent.pipeThrough(forClient(session)));
    assert.doesNotMatch(JSON.stringify(chunks), /Only staff|manager|did not run/);

    let message = this.messages.at(-1).role === 'user' ? undefined : this.messages.pop();
    const stream = ReadableStream.from(chunks);
    for await (message of ai.readUIMessageStream({ message, stream, terminateOnError: true }));
    this.messages.push(message);
  }
}

test('a part tells queued from denied, and only the model reads the reasons', async () => {
  const browser = new Browser();
  await browser.say('Go.', [refund('r1', 500), call('w1', 'wipe'), lookup('l1')], 'Done.');
  const [{ request }] = browser.session.pending();
  assert.deepEqual(browser.statuses(), {
    r1: {
      status: 'queued',
      code: 'ask_rule',
      user_message: 'This has been sent for approval.',
      request,
    },
    w1: { status: 'denied', code: 'deny_rule', user_message: 'The assistant cannot do this.' },
  });
  const results = browser.seen[1].input.filter(({ text }) => text?.includes(SECRET));
  assert.deepEqual(
    results.map(({ result }) => result),
    ['r1', 'w1'],
  );
});

test("the client's history still resumes a pause, and gets the news after it", async () => {
  const browser = new Browser();
  const { session, tools, seen } = browser;
  await browser.say('Go.', [refund('r1', 500)], [refund('r2')]);
  const [{ request }] = session.pending();
  await answerQueued(session, tools, { request, approve: true, role: 'manager' });
  await browser.approve('Done.');
  assert.deepEqual(browser.ran, ['refunded 500 on order-7', 'refunded 20 on order-7']);
  await browser.say('And the first?', 'Paid.');
  assert.match(seen.at(-1).input.at(-1).text, /`r1`.*has run/);
});

test('a call that is queued as it resumes gets its part', async () => {
  const browser = new Browser();
  await browser.say('Go.', [refund('r1')]);
  await browser.session.send({
    event: 'policy',
    text: 'ask: [{ match: tool(refund), approver: manager }]',
  });
  await browser.approve('It is queued.');
  assert.equal(browser.statuses().r1.status, 'queued');
});

test('a call that is denied as it starts gets its part', async () => {
  const browser = new Browser({
    allow: ['tool(refund)'],
    marks: { untrusted: { set_by: ['tool(lookup)'] } },
    deny: [{ match: 'tool(refund)', after: 'untrusted', reason: SECRET }],
  });
  await browser.say('Go.', [refund('r1', 30), lookup('l1')], 'Done.');
  assert.equal(browser.statuses().r1.code, 'deny_rule');
});

test("news for a client's history has no rule's reason", async () => {
  const browser = new Browser();
  const { session, tools } = browser;
  await browser.say('Go.', [refund('r1', 500)], 'It is queued.');
  await session.send({
    event: 'policy',
    text: `deny: [{ match: tool(refund), reason: ${SECRET} }]`,
  });
  const [{ request }] = session.pending();
  await answerQueued(session, tools, { request, approve: true, role: 'manager' });
  const history = await ai.convertToModelMessages(browser.messages);
  const news = async (options) => (await outcomeMessages(session, history, options))[0].content;
  assert.match(await news(), /Only staff/);
  assert.match(await news({ forClient: true }), /was denied, and did not run\.$/);
});

test('news that starts a run does not lift a stop, as a person would', async () => {
  const browser = new Browser();
  const { session, tools } = browser;
  await browser.say('Go.', [refund('r1', 500)], 'It is queued.');
  await answerQueued(session, tools, { request: session.pending()[0].request, approve: false });
  const history = await ai.convertToModelMessages(browser.messages);
  const run = (messages, replies) =>
    ai.generateText(
      gate(session, {
        model: modelOf(scripted(replies)),
        tools,
        messages,
        stopWhen: ai.isStepCount(20),
      }),
    );
  const isStopped = (error) => error.decision.code === 'repeat_call_limit';
  await assert.rejects(
    run(
      history,
      Array.from({ length: 10 }, (_, n) => [lookup(`l${n}`)]),
    ),
    isStopped,
  );
  const news = await outcomeMessages(session, history);
  assert.equal(news.length, 1);
  await assert.rejects(run([...history, ...news], ['Sorry.']), isStopped);
});
