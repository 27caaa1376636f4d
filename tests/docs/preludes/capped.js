// Three refunds of 400 that were queued while 500 was left to pay out.

import { loadPolicy } from 'toolgate';
import { answerQueued } from 'toolgate/ai';
import { toolsOf } from '../../frameworks/drivers/ai.js';
import { CAPPED, shopTools } from '../../frameworks/world.js';

const session = loadPolicy(CAPPED).session();
for (const order of ['A1', 'A2', 'A3']) {
  const call = { id: order, tool: 'refund', args: { order, amount: 400 } };
  await session.send({ event: 'call', ...call, facts: { left: 500 } });
}
const paid = [];

Object.assign(globalThis, {
  answerQueued,
  session,
  tools: toolsOf(shopTools(paid)),
  leftToRefund: async () => 500 - 400 * paid.length,
});
