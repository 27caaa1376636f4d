import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';

const calls = [
  ['lookup', { order: 'A1' }],
  ['refund', { order: 'A1', amount: 20 }],
  ['refund', { order: 'A2', amount: 500 }],
  ['refund', { order: 'B9', amount: 5 }],
];
const answer = 'A1 is refunded, A2 waits for a manager, and B9 is not your order.';

export const mock = new ScriptedModel([
  calls.map(([name, args], n) => functionCall(name, args, { callId: `c${n}` })),
  [assistantMessage(answer)],
]);
