import { MemorySaver } from '@langchain/langgraph';
import { createAgent, summarizationMiddleware } from 'langchain';
import { modelOf, toolsOf } from '../../frameworks/drivers/langchain.js';
import { respond, tools } from './shop.js';

Object.assign(globalThis, {
  createAgent,
  summarizationMiddleware,
  model: modelOf(respond),
  tools: toolsOf(tools),
  checkpointer: new MemorySaver(),
});
