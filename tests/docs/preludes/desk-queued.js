// A conversation at the support desk, whose refund of 400 waits for a manager.

import { convertToModelMessages } from 'ai';
import { chat, contextOf, policy } from '../../../host-examples/support-desk/agent.js';
import { CUSTOMERS } from '../../../host-examples/support-desk/shop.js';
import './desk.js';

const [customer] = CUSTOMERS;
const { store } = globalThis;

export const session = await policy.storedSession(store, contextOf(customer));
const { history } = await chat(session, customer, [], 'Refund 400 on A1.');
export const [waiting] = await store.pending();
export const answer = { request: waiting.request, approve: true, role: 'manager' };

Object.assign(globalThis, { session, waiting, messages: await convertToModelMessages(history) });
