import { run } from '@openai/agents';
import { agentOf } from '../../frameworks/drivers/openai-agents.js';
import { respond, tools } from './shop.js';

Object.assign(globalThis, { run, agent: agentOf({ respond, tools }), input: 'Go.' });
