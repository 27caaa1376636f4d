// A process that knows only a store and a saved run. It approves the call `r1`, and prints what ran.

import { readFileSync } from 'node:fs';
import { loadPolicy } from 'toolgate';
import { Conversation, fileStore, SHOP } from './world.js';

const { framework, stream, file, state } = JSON.parse(readFileSync(0, 'utf8'));
const session = await loadPolicy(SHOP).storedSession(fileStore(file), { id: 'chat' });
const chat = new Conversation(await import(`./drivers/${framework}.js`), stream, session);
const { text } = await chat.answer({ state }, { r1: true }, 'Done.');
console.log(JSON.stringify({ text, ran: chat.ran, told: chat.told('r1') }));
