// A model that is told that its call waits will often make it again. It has to wait as one request.

import { failure } from '../errors.js';
import type { Call, Pending } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import { aliasOf, canonical } from './call.js';

type Made = Pick<Call, 'id' | 'tool' | 'server' | 'cwd' | 'args'>;

/** Whether this request is for the same call, and waits for an approver with a role. */
export function isQueuedAs(pending: Pending, call: Made, alias?: string): boolean {
  if (pending.agent !== 'root' || !pending.ask.role) return false;
  const identity = ({ tool, server, cwd, args = {} }: Made) => canonical([tool, server, cwd, args]);
  return identity(pending.call) === identity(call) && (aliasOf(pending.call) ?? alias) === alias;
}

/**
 * Cancels a call that has just been judged if the same one was queued before it, and gives that one.
 *
 * Looking first would let two processes both find nothing. Looking afterwards, each sees the
 * requests in the one order that the session gave them, and all but the first withdraw.
 */
export async function withdrawRepeat(
  session: BaseSession,
  call: Made,
  alias?: string,
): Promise<Pending | undefined> {
  const first = (await session.pending()).find((pending) => isQueuedAs(pending, call, alias));
  if (!first || first.call.id === call.id) return undefined;
  await session.send({ event: 'result', id: call.id, cancelled: true }).catch(failure);
  return first;
}
