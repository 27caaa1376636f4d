// An agent whose model refunds 20 under a cap, and what is then used of that cap.

import { Agent, run, tool } from '@openai/agents';
import { loadPolicy } from 'toolgate';
import { gate } from 'toolgate/openai-agents';
import { z } from 'zod';
import { modelOf } from '../../frameworks/drivers/openai-agents.js';
import { refund, scripted } from '../../frameworks/world.js';

async function usedAfter(given) {
  const limits = [{ match: 'tool(refund)', sum: 'amount', max: 500 }];
  const session = loadPolicy({ allow: ['tool(refund)'], limits }).session();
  const model = modelOf(scripted([[refund('r1')], 'Done.']));
  await run(gate(session, new Agent({ name: 'agent', model, tools: [given] })), 'Go.');
  return (await session.usage())[0].used;
}

const parameters = z.object({ order: z.string(), amount: z.number() });
Object.assign(globalThis, { tool, parameters, usedAfter });
