import { MockLanguageModelV4 } from 'ai/test';

const calls = [
  ['lookup', { order: 'A1' }],
  ['refund', { order: 'A1', amount: 20 }],
  ['refund', { order: 'A2', amount: 500 }],
  ['refund', { order: 'B9', amount: 5 }],
];
const answer = 'A1 is refunded, A2 waits for a manager, and B9 is not your order.';

const reply = (unified, content) => ({
  content,
  finishReason: { unified },
  usage: { inputTokens: { total: 100 }, outputTokens: { total: 20 } },
  warnings: [],
});
const part = ([toolName, args], n) => ({
  type: 'tool-call',
  toolCallId: `c${n}`,
  toolName,
  input: JSON.stringify(args),
});

export const mock = new MockLanguageModelV4({
  doGenerate: [
    reply('tool-calls', calls.map(part)),
    reply('stop', [{ type: 'text', text: answer }]),
  ],
});
