import { answerQueued } from 'toolgate/ai';
import { answer, session } from './desk-queued.js';

const { tools } = globalThis;
const quiet = {
  ...tools,
  refund: { ...tools.refund, execute: () => '400 has been refunded on order A1.' },
};
globalThis.outcome = await answerQueued(session, quiet, answer);
