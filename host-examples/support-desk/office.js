// The back office: the managers' queue, and the work that no conversation does.

import { Fleet } from 'toolgate';
import { answerQueued, finishQueued } from 'toolgate/ai';
import { contextOf, optionsFor, policy, tools } from './agent.js';
import { CUSTOMERS } from './shop.js';

const role = 'manager';
const optionsOf = ({ labels }) => optionsFor(CUSTOMERS.find(({ id }) => id === labels.customer));

/** The requests that wait for the managers of this customer's shop, and what is used of the caps. */
export async function overview(store, customer) {
  const queue = await store.pending({ role, labels: { tenant: customer.tenant }, limit: 50 });
  const usage = await policy.usage(store, { vars: contextOf(customer).vars });
  return { queue, usage };
}

/** Judges the call again, on fresh facts and counters, and runs it if it may. */
export async function answer(store, { tenant, session: id, ...given }) {
  const session = await new Fleet(store).resume(id);
  const status = await session.status();
  if (status.labels.tenant !== tenant) throw new RangeError("That request is another shop's.");
  // With a sign-in, `role` and `by` would be the signed-in manager's.
  return answerQueued(session, tools, { ...given, role, by: 'the desk' }, optionsOf(status));
}

/** Ends overdue requests, and runs calls that a crash left approved. Every process may do so at once. */
export async function tidy(store) {
  const fleet = new Fleet(store);
  await fleet.expire();
  for (const approved of await store.pending({ state: 'approved', role })) {
    const session = await fleet.resume(approved.session);
    await finishQueued(session, tools, approved, optionsOf(approved)).catch(console.error);
  }
}
