// The agent: its tools, and one message of one conversation.

import * as ai from 'ai';
import { loadPolicyFile } from 'toolgate';
import { forClient, gate, outcomeMessages, stopOf } from 'toolgate/ai';
import { z } from 'zod';
import { model } from './mock.js';
import { describeOrder, payRefund, TENANTS } from './shop.js';

export const policy = loadPolicyFile(`${import.meta.dirname}/policy.yaml`);

const order = z.object({ order: z.string() });
const refund = order.extend({ amount: z.number().positive(), note: z.string() });
export const tools = {
  lookup: ai.tool({ description: 'Finds an order', inputSchema: order, execute: describeOrder }),
  refund: ai.tool({ description: 'Refunds an order', inputSchema: refund, execute: payRefund }),
};

/** What the policy cannot know by itself: whether an order is this customer's own. */
export function optionsFor(customer) {
  const facts = ({ order }) => ({ own: Object.hasOwn(customer.orders, order) });
  return { tools: { lookup: { facts }, refund: { facts } } };
}

/** Labels find a customer's sessions in the store, and vars say whose counters they use. */
export function contextOf({ id: customer, tenant }) {
  const vars = { tenant, customer, monthly_budget: TENANTS[tenant].monthlyBudget };
  return { labels: { tenant, customer }, vars };
}

/** Gives the history with `text` and the reply added. The browser keeps it, so any process can go on. */
export async function chat(session, customer, history, text) {
  const known = await ai.convertToModelMessages(history);
  const news = await outcomeMessages(session, known, { forClient: true });
  const sent = [...history, ...news.map(({ content }) => said(content, true)), said(text, false)];

  const messages = await ai.convertToModelMessages(sent);
  const onError = ({ error }) => stopOf(error) || console.error(error);
  const settings = { model, tools, messages, stopWhen: ai.isStepCount(5), onError };
  const result = ai.streamText(gate(session, settings, optionsFor(customer)));
  const stream = ai
    .toUIMessageStream({ stream: result.stream, onError: wordsFor })
    .pipeThrough(forClient(session));

  const errors = [];
  const drafts = ai.readUIMessageStream({ stream, onError: (error) => errors.push(error.message) });
  let reply = [];
  for await (const draft of drafts) reply = [draft];
  return { history: [...sent, ...reply], error: errors[0] };
}

const said = (text, isNews) => ({
  role: 'user',
  parts: [{ type: 'text', text }],
  metadata: { isNews },
});
const wordsFor = (error) => stopOf(error)?.user_message ?? 'Something went wrong.';
