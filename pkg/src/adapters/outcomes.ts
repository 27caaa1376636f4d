// Tells a conversation what has become of its queued calls. The core reads that from the marks in its history.

import { MARK_PATTERN, NEWS } from '../generated/protocol.js';
import { request } from '../module.js';
import type { BaseSession } from '../session/base.js';

export interface OutcomeOptions {
  /** What the tools gave, by the token of each call's request. A session keeps no output. */
  outputs?: Record<string, unknown>;
  /** The end user's client keeps the history, so no rule's reason goes in it. An approver's still does. */
  forClient?: boolean;
}

/** The text of a message with the outcomes that this history lacks, if it lacks any. */
export async function untoldOutcomes(
  session: BaseSession,
  history: readonly unknown[],
  { outputs: given = {}, forClient = false }: OutcomeOptions = {},
): Promise<string | undefined> {
  const marks = textsIn(history).join('\n').match(new RegExp(MARK_PATTERN, 'g'));
  if (!marks) return undefined;
  const outcomes = await session.outcomes();
  const outputs = Object.fromEntries(
    Object.entries(given).map(([token, output]) => [token, JSON.stringify(output)]),
  );
  const untold = { marks, outcomes, outputs, for_client: forClient };
  return request<string | null>({ adapter: { untold } }) ?? undefined;
}

/** Whether a message with this text is one of these, which no person wrote. */
export function isNews(text: unknown): boolean {
  return textsIn(text).some((part) => part.startsWith(NEWS));
}

/** Every text in a value, whichever framework's messages it holds. */
function textsIn(value: unknown, seen = new Set<object>()): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  if (seen.has(value) || ArrayBuffer.isView(value)) return [];
  seen.add(value);
  return Object.values(value).flatMap((inner) => textsIn(inner, seen));
}
