// What the gate reads in the AI SDK's messages.

import type { ModelMessage, ToolResultPart } from 'ai';
import { isNews } from '../outcomes.js';
import { UNANSWERED } from '../wording.js';

type Part = Exclude<ModelMessage['content'], string>[number];

export function partsOf(messages: readonly ModelMessage[]): Part[] {
  return messages.flatMap(({ content }): Part[] => (typeof content === 'string' ? [] : content));
}

/** The ids of the calls that have a result. */
export function answeredIn(messages: ModelMessage[]): string[] {
  return partsOf(messages).flatMap((part) => (part.type === 'tool-result' ? part.toolCallId : []));
}

/** The news of queued calls has the user's role, but nobody said it. */
export function endsWithUser(messages: ModelMessage[]): boolean {
  const last = messages.findLast(({ role, content }) => role !== 'user' || !isNews(content));
  return last?.role === 'user';
}

/** Whether the last message answers a request for approval. */
export function endsWithAnswer(messages: readonly ModelMessage[]): boolean {
  const asked = partsOf(messages).flatMap((part) =>
    part.type === 'tool-approval-request' && !part.isAutomatic ? part.approvalId : [],
  );
  return partsOf(messages.slice(-1)).some(
    (part) => part.type === 'tool-approval-response' && asked.includes(part.approvalId),
  );
}

/**
 * A user who speaks in place of answering leaves a paused call with no result, which the SDK refuses.
 * This gives the messages with a result for each such call, or nothing if none lacks one.
 */
export function withResults(messages: ModelMessage[]): ModelMessage[] | undefined {
  if (messages.at(-1)?.role !== 'user') return undefined;
  const answered = new Set(answeredIn(messages));
  const mended = messages.flatMap((message): ModelMessage[] => {
    const content = pausedIn(message)
      .filter(({ toolCallId }) => !answered.has(toolCallId))
      .map(unanswered);
    return content.length ? [message, { role: 'tool', content }] : [message];
  });
  return mended.length > messages.length ? mended : undefined;
}

function pausedIn(message: ModelMessage) {
  const parts = partsOf([message]);
  const asked = parts.flatMap((part) =>
    part.type === 'tool-approval-request' ? part.toolCallId : [],
  );
  return parts
    .filter((part) => part.type === 'tool-call')
    .filter(({ toolCallId, providerExecuted }) => asked.includes(toolCallId) && !providerExecuted);
}

function unanswered(call: { toolCallId: string; toolName: string }): ToolResultPart {
  const { toolCallId, toolName } = call;
  const output = { type: 'execution-denied', reason: UNANSWERED } as const;
  return { type: 'tool-result', toolCallId, toolName, output };
}
