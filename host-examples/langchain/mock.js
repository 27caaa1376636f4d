import { fakeModel } from '@langchain/core/testing';
import { AIMessage } from 'langchain';

const calls = [
  ['lookup', { order: 'A1' }],
  ['refund', { order: 'A1', amount: 20 }],
  ['refund', { order: 'A2', amount: 500 }],
  ['refund', { order: 'B9', amount: 5 }],
];
const answer = 'A1 is refunded, A2 waits for a manager, and B9 is not your order.';

export const mock = fakeModel()
  .respondWithTools(calls.map(([name, args]) => ({ name, args })))
  .respond(new AIMessage(answer));
