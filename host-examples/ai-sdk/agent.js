// An AI SDK agent behind the gate. It uses a mock model unless OPENAI_API_KEY is set.

import { openai } from '@ai-sdk/openai';
import { generateText, isStepCount, tool } from 'ai';
import { loadPolicyFile } from 'toolgate';
import { answerQueued, gate } from 'toolgate/ai';
import { z } from 'zod';
import { mock } from './mock.js';

const policy = loadPolicyFile(`${import.meta.dirname}/policy.yaml`);
const session = policy.session({ vars: { own_orders: ['A1', 'A2'] } });
const task = 'Look up order A1. Refund 20 on A1, 500 on A2 and 5 on B9.';

function lookup({ order }) {
  return `Order ${order} was delivered.`;
}

function refund({ order, amount }) {
  console.log(`refunding ${amount} on ${order}`);
  return 'Refunded.';
}

const order = z.object({ order: z.string() });
const tools = {
  lookup: tool({ description: 'Looks up an order', inputSchema: order, execute: lookup }),
  refund: tool({
    description: 'Refunds an order',
    inputSchema: order.extend({ amount: z.number() }),
    execute: refund,
  }),
};
const model = process.env.OPENAI_API_KEY ? openai(process.env.OPENAI_MODEL ?? 'gpt-5-mini') : mock;

const messages = [{ role: 'user', content: task }];
for (;;) {
  const result = await generateText(
    gate(session, { model, tools, messages, stopWhen: isStepCount(10) }),
  );
  const asks = result.content.filter(
    (part) => part.type === 'tool-approval-request' && !part.isAutomatic,
  );
  if (!asks.length) {
    console.log(result.text);
    break;
  }
  // A chat client would show each `reason`, and send the answers with its next request.
  const content = asks.map(({ approvalId, toolCall }) => {
    console.log(`the customer approves ${JSON.stringify(toolCall.input)}`);
    return { type: 'tool-approval-response', approvalId, approved: true };
  });
  messages.push(...result.responseMessages, { role: 'tool', content });
}

// Later, in the back office.
for (const { request, call } of session.pending()) {
  console.log(`the manager approves ${JSON.stringify(call.args)}`);
  await answerQueued(session, tools, { request, approve: true, role: 'manager' });
}
