// A refund is allowed only on a fact, and so runs only if the example supplies it.

import { run } from '@openai/agents';
import { loadPolicy } from 'toolgate';
import { gate } from 'toolgate/openai-agents';
import { agentOf } from '../../frameworks/drivers/openai-agents.js';
import { refund, scripted } from '../../frameworks/world.js';
import { tools } from './shop.js';

const policy = loadPolicy('allow: [{ match: tool(refund), when: { $facts.value: { eq: 35 } } }]');

Object.assign(globalThis, {
  run,
  gate,
  session: policy.session(),
  agent: agentOf({ respond: scripted([[refund('r1')], 'Done.']), tools }),
  priceOf: async (order) => ({ 'order-7': 35 })[order],
});
