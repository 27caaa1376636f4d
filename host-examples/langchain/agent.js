// A LangChain agent behind the gate. It uses a mock model unless OPENAI_API_KEY is set.

import { Command, MemorySaver } from '@langchain/langgraph';
import { createAgent, tool } from 'langchain';
import { loadPolicyFile } from 'toolgate';
import { answerQueued, gate } from 'toolgate/langchain';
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
const tools = [
  tool(lookup, { name: 'lookup', description: 'Looks up an order', schema: order }),
  tool(refund, {
    name: 'refund',
    description: 'Refunds an order',
    schema: order.extend({ amount: z.number() }),
  }),
];
const model = process.env.OPENAI_API_KEY
  ? `openai:${process.env.OPENAI_MODEL ?? 'gpt-5-mini'}`
  : mock;

const agent = createAgent({
  model,
  tools,
  checkpointer: new MemorySaver(),
  middleware: [gate(session)],
});
const thread = { configurable: { thread_id: 'chat' } };
let result = await agent.invoke({ messages: [{ role: 'user', content: task }] }, thread);
while (result.__interrupt__) {
  const answers = result.__interrupt__.map(({ id, value }) => {
    console.log(`the customer approves ${JSON.stringify(value.args)}`);
    return [id, { type: 'approve' }];
  });
  result = await agent.invoke(new Command({ resume: Object.fromEntries(answers) }), thread);
}
console.log(result.messages.at(-1).text);

// Later, in the back office.
for (const { request, call } of session.pending()) {
  console.log(`the manager approves ${JSON.stringify(call.args)}`);
  await answerQueued(session, tools, { request, approve: true, role: 'manager' });
}
