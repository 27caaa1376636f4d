// What the scenarios share: a shop's policy and tools, a scripted model, and a conversation that
// checks after every run that no call was left without a result.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';

export const SHOP = {
  tools: {
    lookup: { risk: 'low' },
    refund: { risk: 'high' },
    wipe: { risk: 'low' },
    crash: { risk: 'low' },
    delegate: { risk: 'low' },
  },
  ask: [{ match: 'tool(refund)', when: { amount: { gt: 100 } }, approver: 'manager' }],
  deny: [{ match: 'tool(wipe)', reason: 'Nothing is ever wiped.' }],
};

/** The shop, with a cap on refunds that the gate learns only through the fact `left`. */
export const CAPPED = {
  ...SHOP,
  deny: [{ match: 'tool(refund)', when: { amount: { gt: '$facts.left' } }, reason: 'Too much.' }],
};

export const lookup = (id, order = 'order-7') => ({ id, tool: 'lookup', args: { order } });
export const refund = (id, amount = 20) => ({
  id,
  tool: 'refund',
  args: { order: 'order-7', amount },
});
export const call = (id, tool) => ({ id, tool, args: {} });

/** Tools that note each run in `ran`. */
export function shopTools(ran) {
  const noted = (text) => ran.push(text) && text;
  return {
    lookup: { fields: { order: z.string() }, run: ({ order }) => noted(`found ${order}`) },
    refund: {
      fields: { order: z.string(), amount: z.number() },
      run: ({ order, amount }) => noted(`refunded ${amount} on ${order}`),
    },
    wipe: { fields: {}, run: () => noted('wiped') },
    crash: {
      fields: {},
      run() {
        throw new Error('The disk is full.');
      },
    },
  };
}

/** A model that gives each reply in turn: a text, a list of calls, or `{ text, calls, usage }`. */
export function scripted(replies, seen = []) {
  const left = [...replies];
  return (input, tools) => {
    assertAnswered(input);
    assert.doesNotMatch(JSON.stringify([input, tools.map(({ name }) => name)]), /toolgate_/);
    seen.push({ input, tools: tools.map(({ name }) => name) });
    assert.ok(left.length, 'The model was called more often than its script allows.');
    const next = left.shift();
    const reply = typeof next === 'string' ? { text: next } : next.length ? { calls: next } : next;
    return { text: '', calls: [], usage: { input: 10, output: 5, cached: 0 }, ...reply };
  };
}

function assertAnswered(entries) {
  const ids = (key) => entries.flatMap((entry) => entry[key] ?? []);
  assert.deepEqual(ids('result').sort(), ids('call').sort());
}

export class Conversation {
  /** What the tools did. */
  ran = [];
  /** Each request that the model got. */
  seen = [];
  tools = shopTools(this.ran);
  /** What each run hands its tools. */
  context;
  /** The options of `outcomeMessages`, if each of the user's messages is to come after those. */
  news;

  constructor(driver, stream, scope, options) {
    Object.assign(this, { driver, stream, scope, options });
  }

  say(say, ...replies) {
    return this.#run({ say, state: this.state }, replies);
  }

  /** Answers the calls that `state` paused: true, or the reason for a no. */
  answer({ state }, answers, ...replies) {
    return this.#run({ answers, state }, replies);
  }

  /** What the model last read as a call's result. */
  told(id) {
    return this.seen.at(-1).input.findLast(({ result }) => result === id).text;
  }

  async #run(input, replies) {
    const { scope, stream, tools, options, context, news } = this;
    const respond = scripted(replies, this.seen);
    const settings = { scope, stream, tools, options, context, news, respond };
    const end = await this.driver.converse({ ...settings, ...input });
    // A call that the user talked past is answered only in what the model reads.
    const isClean = !end.paused.length && !(input.say && this.isPaused);
    if (isClean) assertAnswered(end.history);
    this.isPaused = end.paused.length > 0;
    this.state = end.state;
    return end;
  }
}

/** One session in a file, for processes that take turns. */
export function fileStore(file) {
  const read = () => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined);
  return {
    session: async () => read(),
    async transact(_, step) {
      const commit = step(read()?.snapshot);
      if (commit) writeFileSync(file, JSON.stringify(commit));
    },
  };
}
