// The support desk's policy, tools and model, on an empty store.

import { isStepCount } from 'ai';
import { Fleet, MemoryStore } from 'toolgate';
import { optionsFor, policy, tools } from '../../../host-examples/support-desk/agent.js';
import { model } from '../../../host-examples/support-desk/mock.js';
import { CUSTOMERS } from '../../../host-examples/support-desk/shop.js';

const [customer] = CUSTOMERS;
const store = new MemoryStore();

Object.assign(globalThis, {
  policy,
  tools,
  model,
  store,
  fleet: new Fleet(store),
  options: optionsFor(customer),
  stopWhen: isStepCount(5),
  conversation: 'first',
  owns: async (_, order) => Object.hasOwn(customer.orders, order),
});
