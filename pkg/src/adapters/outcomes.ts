// Tells a conversation what has become of its queued calls. What it has been told is read from its
// own history, so nothing more is stored, and a run that fails loses no news.

import type { RequestOutcome, RequestState } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import { deniedLater, NEWS, QUEUED_MARK, toldMark } from './wording.js';

export interface OutcomeOptions {
  /** What the tools gave, by the token of each call's request. A session keeps no output. */
  outputs?: Record<string, unknown>;
  /** The end user's client keeps the history, so no rule's reason goes in it. An approver's still does. */
  forClient?: boolean;
}

/** The states after which there is nothing more to tell. */
const FINAL: RequestState[] = ['done', 'failed', 'refused', 'expired', 'denied', 'cancelled'];

/** The text of a message with the outcomes that this history lacks, if it lacks any. */
export async function untoldOutcomes(
  session: BaseSession,
  history: readonly unknown[],
  options: OutcomeOptions = {},
): Promise<string | undefined> {
  const said = textsIn(history).join('\n');
  const isTold = (request: string, state: RequestState) => said.includes(toldMark(request, state));
  const queued = Array.from(said.matchAll(QUEUED_MARK), ([, request = '']) => request);
  const open = new Set(queued.filter((request) => !FINAL.some((state) => isTold(request, state))));
  if (!open.size) return undefined;

  const untold = following(open, await session.outcomes()).filter(
    ({ request, state }) => !isTold(request, state),
  );
  if (!untold.length) return undefined;
  return [NEWS, ...untold.map((outcome) => lineOf(outcome, options))].join('\n');
}

/** Whether a message with this text is one of these, which no person wrote. */
export function isNews(text: unknown): boolean {
  return textsIn(text).some((part) => part.startsWith(NEWS));
}

/** The outcomes of these requests, and of any that took their places. */
function following(requests: Set<string>, outcomes: RequestOutcome[]): RequestOutcome[] {
  const replaced = new Set<string>();
  const found: RequestOutcome[] = [];
  for (const outcome of outcomes.filter(({ agent }) => agent === 'root')) {
    const isSuccessor = replaced.delete(outcome.id);
    if (!isSuccessor && !requests.has(outcome.request)) continue;
    if (outcome.state === 'replaced') replaced.add(outcome.id);
    found.push(outcome);
  }
  return found;
}

function lineOf(outcome: RequestOutcome, { outputs, forClient }: OutcomeOptions): string {
  const { request, state } = outcome;
  const message = forClient && state === 'denied' ? deniedLater(outcome) : outcome.message;
  const output = outputs?.[request];
  const hasOutput = output !== undefined && (state === 'done' || state === 'failed');
  const gave = hasOutput ? ` The tool's output, as JSON: ${JSON.stringify(output)}` : '';
  return `${toldMark(request, state)} ${message}${gave}`;
}

/** Every text in a value, whichever framework's messages it holds. */
function textsIn(value: unknown, seen = new Set<object>()): string[] {
  if (typeof value === 'string') return [value];
  if (typeof value !== 'object' || value === null) return [];
  if (seen.has(value) || ArrayBuffer.isView(value)) return [];
  seen.add(value);
  return Object.values(value).flatMap((inner) => textsIn(inner, seen));
}
