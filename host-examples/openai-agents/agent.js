// An OpenAI Agents SDK agent behind the gate. It uses a mock model unless OPENAI_API_KEY is set.

import { Agent, RunState, run, setTracingDisabled, tool } from '@openai/agents';
import { loadPolicyFile } from 'toolgate';
import { answerQueued, gate } from 'toolgate/openai-agents';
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
  tool({ name: 'lookup', description: 'Looks up an order', parameters: order, execute: lookup }),
  tool({
    name: 'refund',
    description: 'Refunds an order',
    parameters: order.extend({ amount: z.number() }),
    execute: refund,
  }),
];
const model = process.env.OPENAI_API_KEY ? (process.env.OPENAI_MODEL ?? 'gpt-5-mini') : mock;
setTracingDisabled(true);

const agent = gate(session, new Agent({ name: 'support', model, tools }));
let result = await run(agent, task);
while (result.interruptions.length) {
  // The text can wait in a database for as long as the customer takes.
  const state = await RunState.fromString(agent, result.state.toString());
  for (const ask of state.getInterruptions()) {
    console.log(`the customer approves ${ask.arguments}`);
    state.approve(ask);
  }
  result = await run(agent, state);
}
console.log(result.finalOutput);

// Later, in the back office.
for (const { request, call } of session.pending()) {
  console.log(`the manager approves ${JSON.stringify(call.args)}`);
  await answerQueued(session, tools, { request, approve: true, role: 'manager' });
}
