import { generateText, isStepCount } from 'ai';
import { modelOf, toolsOf } from '../../frameworks/drivers/ai.js';
import { respond, tools } from './shop.js';

Object.assign(globalThis, {
  generateText,
  model: modelOf(respond),
  tools: toolsOf(tools),
  stopWhen: isStepCount(5),
});
