// node host-examples/support-desk/server.js [postgres://...]
//
// It has NO SIGN-IN: whoever opens the page is every customer and every manager. So it listens on
// loopback only. PORT chooses the port.

import { MemoryStore } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
import { z } from 'zod';
import { chat, contextOf, policy } from './agent.js';
import { serve } from './http.js';
import { answer, overview, tidy } from './office.js';
import { CUSTOMERS, TENANTS } from './shop.js';

const TIDY_MILLISECONDS = 30_000;

const [url] = process.argv.slice(2);
const store = url ? new PostgresStore(url) : new MemoryStore();

const customer = z
  .enum(CUSTOMERS.map(({ id }) => id))
  .transform((id) => CUSTOMERS.find((known) => known.id === id));
const Conversation = z.object({ customer, conversation: z.uuid() });
const History = z.array(
  z.looseObject({
    role: z.enum(['user', 'assistant']),
    parts: z.array(z.looseObject({ type: z.string() })),
  }),
);
const Message = Conversation.extend({ history: History, text: z.string().min(1).max(2000) });
const Answer = z.object({
  tenant: z.string(),
  session: z.string(),
  request: z.string(),
  approve: z.boolean(),
  args: z.looseObject({}).optional(),
  reason: z.string().optional(),
});

/** The customer is part of the id, so that nobody can carry on another's conversation. */
function sessionOf({ customer, conversation }) {
  const id = `${customer.id}/${conversation}`;
  return policy.storedSession(store, { id, ...contextOf(customer) });
}

const routes = {
  '/shops': () => ({ tenants: TENANTS, customers: CUSTOMERS }),

  async '/customer/chat'(body) {
    const message = Message.parse(body);
    return chat(await sessionOf(message), message.customer, message.history, message.text);
  },

  /** Only the states, since an outcome's reason may be a rule's. */
  async '/customer/outcomes'(body) {
    const session = await sessionOf(Conversation.parse(body));
    return Object.fromEntries(
      (await session.outcomes()).map(({ request, state }) => [request, state]),
    );
  },

  '/manager/overview': (body) => overview(store, z.object({ customer }).parse(body).customer),

  async '/manager/answer'(body) {
    const { status, decision, output } = await answer(store, Answer.parse(body));
    return { status, code: decision.code, reason: decision.reason, output };
  },
};

try {
  await tidy(store);
  const address = await serve(routes, Number(process.env.PORT ?? 4180));
  setInterval(() => tidy(store).catch(console.error), TIDY_MILLISECONDS);
  console.log(`The support desk is at ${address}, ${url ? 'on PostgreSQL' : 'in memory'}.`);
  console.log('It has no sign-in, so keep it on this machine.');
} catch (error) {
  console.error(`The support desk could not start. ${error.message}`);
  process.exitCode = 1;
}
