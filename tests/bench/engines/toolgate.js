import { loadPolicy } from 'toolgate';
import { policyOf } from './policies.js';

/** A `call` event on a live session, with the safeguards on. */
export function load(work) {
  const session = loadPolicy(policyOf(work)).session();
  let serial = 0;
  return ({ tool, args }) =>
    session.handle({ event: 'call', id: `call_${serial++}`, tool, args }).decision === 'allow';
}

/** The same through `send`, which `wrap` and the adapters build on. It adds the time, and looks up paths. */
export function loadForSend(work) {
  const session = loadPolicy(policyOf(work)).session();
  let serial = 0;
  return async ({ tool, args }) =>
    (await session.send({ event: 'call', id: `call_${serial++}`, tool, args })).decision ===
    'allow';
}

/** A `call` event, followed by its `result`. */
export function loadWithResults(work) {
  const session = loadPolicy(policyOf(work)).session();
  let serial = 0;
  return ({ tool, args }) => {
    const id = `call_${serial++}`;
    const allowed = session.handle({ event: 'call', id, tool, args }).decision === 'allow';
    session.handle({ event: 'result', id, output: 'done', cancelled: !allowed });
    return allowed;
  };
}
