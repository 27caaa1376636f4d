// A UI message stream as an end user's browser may see it.

import type { UIMessageChunk } from 'ai';
import type { BaseSession } from '../../session/base.js';
import { type CallStatus, callStatus } from '../status.js';
import { pausedMark, queuedMark } from '../wording.js';

/**
 * Gives each call that is queued or denied a part `data-toolgate`, whose `id` is the call's and whose
 * `data` is a {@link CallStatus}. Where the gate's words for the model would be, it puts `user_message`.
 *
 * ```ts
 * const stream = toUIMessageStream({ stream: result.stream }).pipeThrough(forClient(session));
 * ```
 */
export function forClient<Chunk extends UIMessageChunk = UIMessageChunk>(
  session: BaseSession,
): TransformStream<Chunk, Chunk> {
  /** The status of each call by the id of its approval, which is all that a response names. */
  const approvals = new Map<string, CallStatus | undefined>();

  function shown(chunk: UIMessageChunk): UIMessageChunk[] {
    if (chunk.type === 'tool-approval-response') {
      const status = approvals.get(chunk.approvalId);
      return [status ? { ...chunk, reason: textOf(status) } : chunk];
    }
    if (!('toolCallId' in chunk)) return [chunk];
    const status = callStatus(session, chunk.toolCallId);
    if (chunk.type === 'tool-approval-request') {
      approvals.set(chunk.approvalId, status);
      return [status && chunk.reason ? { ...chunk, reason: textOf(status) } : chunk];
    }
    if (!status || status.status === 'paused') return [chunk];
    const part = { type: 'data-toolgate', id: chunk.toolCallId, data: status } as const;
    if (chunk.type === 'tool-output-denied') return [chunk, part];
    // A call that is denied as it starts has thrown.
    if (chunk.type === 'tool-output-error') return [{ ...chunk, errorText: textOf(status) }, part];
    return [chunk];
  }

  return new TransformStream({
    transform(chunk, next) {
      for (const each of shown(chunk)) next.enqueue(each as Chunk);
    },
  });
}

/** A client sends its history back, and the gate then needs the request's token in it. */
function textOf({ status, user_message, request }: CallStatus): string {
  if (status === 'denied') return user_message;
  return `${user_message} ${status === 'queued' ? queuedMark(request) : pausedMark(request)}`;
}
