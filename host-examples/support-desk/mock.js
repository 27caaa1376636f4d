// A model that needs no key. It understands "Where is A1?" and "Refund 40 on A1 because ...".

import { randomUUID } from 'node:crypto';

const HELP = 'I can look up an order, or refund one. Try "Refund 40 on A1 because it came late".';
const NEWS = {
  done: 'Your refund was approved, and has been paid.',
  refused: 'Your refund was refused.',
  expired: 'Nobody approved your refund in time.',
  denied: 'Your refund could not be paid after all.',
};

const textOf = ({ content }) => content.map(({ text = '' }) => text).join('');

function callFor(text) {
  const [, amount, order, note = ''] =
    text.match(/refund (\d+(?:\.\d+)?) on (?:order )?(\w+)(?: because (.*))?/is) ?? [];
  if (amount) return ['refund', { order: order.toUpperCase(), amount: Number(amount), note }];
  const [named] = text.match(/\b[a-z]\d+\b/i) ?? [];
  return named && ['lookup', { order: named.toUpperCase() }];
}

function wordsFor({ output }) {
  if (output.type === 'text') return output.value;
  const isQueued = /is queued/.test(output.reason);
  return isQueued ? 'I have asked a manager about that.' : 'I am sorry, I could not do that.';
}

function newsIn(text) {
  const lines = text.matchAll(/^\(\w+: (\w+)\).*?(?:The reason given: (.*))?$/gm);
  return Array.from(lines, ([, state, reason = '']) => `${NEWS[state] ?? ''} ${reason}`.trim());
}

/** It replies to all that has come since it last spoke. */
function replyTo(prompt) {
  const fresh = prompt.slice(prompt.findLastIndex(({ role }) => role === 'assistant') + 1);
  const results = fresh.filter(({ role }) => role === 'tool').flatMap(({ content }) => content);
  if (results.length) return { text: results.map(wordsFor).join(' ') };
  const texts = fresh.map(textOf);
  const call = callFor(texts.findLast((text) => !text.includes('waited for approval')) ?? '');
  const news = texts.flatMap(newsIn).join(' ');
  return { text: news || (call ? '' : HELP), call };
}

export const model = {
  specificationVersion: 'v4',
  provider: 'mock',
  modelId: 'mock',
  supportedUrls: {},

  async doStream({ prompt }) {
    const { text, call } = replyTo(prompt);
    const parts = [];
    if (text) {
      const id = 'text';
      parts.push(
        { type: 'text-start', id },
        { type: 'text-delta', id, delta: text },
        { type: 'text-end', id },
      );
    }
    if (call) {
      const [toolName, args] = call;
      parts.push({
        type: 'tool-call',
        toolCallId: randomUUID(),
        toolName,
        input: JSON.stringify(args),
      });
    }
    const usage = { inputTokens: { total: 800 }, outputTokens: { total: 40 } };
    parts.push({ type: 'finish', finishReason: { unified: call ? 'tool-calls' : 'stop' }, usage });
    return { stream: ReadableStream.from(parts) };
  },
};
