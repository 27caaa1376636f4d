// A process that knows only a store. It approves the call `r1` of a saved run, or else has its model
// make a `call`, and prints what ran.

import { readFileSync } from 'node:fs';
import { loadPolicy } from 'toolgate';
import { Conversation, fileStore, SHOP } from './world.js';

const { framework, stream, file, state, call } = JSON.parse(readFileSync(0, 'utf8'));
const session = await loadPolicy(SHOP).storedSession(fileStore(file), { id: 'chat' });
const chat = new Conversation(await import(`./drivers/${framework}.js`), stream, session);
const { text } = call
  ? await chat.say('Go.', [call], 'Done.')
  : await chat.answer({ state }, { r1: true }, 'Done.');
console.log(JSON.stringify({ text, ran: chat.ran, told: chat.told(call?.id ?? 'r1') }));
