// What the examples of every framework share. The model calls a tool that is denied and one that is
// allowed, and each tool that runs prints a line.

import { loadPolicy } from 'toolgate';
import { call, lookup, SHOP, scripted, shopTools } from '../../frameworks/world.js';

export const respond = scripted([[call('w1', 'wipe'), lookup('l1')], 'Done.']);
export const tools = shopTools({ push: (text) => console.log(text) ?? true });

Object.assign(globalThis, {
  session: loadPolicy(SHOP).session(),
  messages: [{ role: 'user', content: 'Go.' }],
});
