// A UI message stream as an end user's browser may see it.

import type { UIMessageChunk } from 'ai';
import type { BaseSession } from '../../session/base.js';
import { type CallStatus, callStatus } from '../status.js';
import { CANNOT, PAUSED_MARK, queuedMark } from '../wording.js';

/**
 * Gives each call that is queued or denied a part `data-toolgate`, whose `id` is the call's and whose
 * `data` is a {@link CallStatus}. Where the gate's words for the model would be, it puts `user_message`.
 *
 * ```ts
 * const stream = toUIMessageStream({ stream: result.stream }).pipeThrough(forClient(session));
 * ```
 *
 * If the client sends that history back, the model reads `user_message` from then on. Save the messages
 * that come out of this stream if you will show them again.
 */
export function forClient<Chunk extends UIMessageChunk = UIMessageChunk>(
  session: BaseSession,
): TransformStream<Chunk, Chunk> {
  /** The call of each approval, which a response does not name. */
  const calls = new Map<string, string>();
  let lastTold: CallStatus | undefined;

  /** Some versions of the SDK end a denied call with a response, some with a denial, and some with both. */
  function partsFor(id: string): UIMessageChunk[] {
    const data = callStatus(session, id);
    if (!data || data.status === 'paused' || data === lastTold) return [];
    lastTold = data;
    return [{ type: 'data-toolgate', id, data }];
  }

  function shown(chunk: UIMessageChunk): UIMessageChunk[] {
    switch (chunk.type) {
      case 'tool-approval-request': {
        calls.set(chunk.approvalId, chunk.toolCallId);
        const mark = chunk.reason?.match(PAUSED_MARK)?.[0];
        const words = callStatus(session, chunk.toolCallId)?.user_message ?? '';
        return [mark ? { ...chunk, reason: `${words} ${mark}`.trim() } : chunk];
      }
      case 'tool-approval-response': {
        if (chunk.approved) return [chunk];
        const id = calls.get(chunk.approvalId) ?? '';
        return [{ ...chunk, reason: textOf(callStatus(session, id)) }, ...partsFor(id)];
      }
      case 'tool-output-denied':
        return [chunk, ...partsFor(chunk.toolCallId)];
      case 'tool-output-error': {
        // A call that is denied as it starts has thrown.
        const status = callStatus(session, chunk.toolCallId);
        if (!status) return [chunk];
        return [{ ...chunk, errorText: textOf(status) }, ...partsFor(chunk.toolCallId)];
      }
      default:
        return [chunk];
    }
  }

  return new TransformStream({
    transform(chunk, next) {
      for (const each of shown(chunk)) next.enqueue(each as Chunk);
    },
  });
}

/** A client sends its history back, and `outcomeMessages` then needs the request's token in it. */
function textOf(call: CallStatus | undefined): string {
  if (!call) return CANNOT;
  const { status, user_message, request } = call;
  return status === 'queued' ? `${user_message} ${queuedMark(request)}` : user_message;
}
