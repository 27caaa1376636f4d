// Calls that need a role. The conversation goes on without them, and the server runs them later.

import { fault } from '../errors.js';
import type { Decision, Pending } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import type { Outcome, Resolution } from '../session/types.js';
import type { Args } from './call.js';
import { forget, keep, keptFor } from './kept.js';
import { type GateOptions, OptionsByTool } from './options.js';
import { type QueuedTools, StoredCall } from './stored-call.js';

/**
 * An approver's answer to the request with this token.
 *
 * Its `facts` are taken to be current. The options of `gate` and the run's context may be left out only
 * when you answer through the session object that queued the call, which remembers them. If an edit raises
 * a new ask, that request needs a role as the first did.
 */
export type QueuedAnswer = Resolution & { request: string };

/** How a queued call ended. It is still `pending` if it also needs someone else's approval. */
export type QueuedOutcome = Outcome<unknown> | { status: 'pending'; decision: Decision };

/**
 * Answers a request on the server and, if that approves it, runs the call that the session stored.
 * What can be seen to be wrong with the answer is found before the request is spent.
 */
export async function runQueued(
  session: BaseSession,
  answer: QueuedAnswer,
  tools: QueuedTools,
  options: GateOptions,
): Promise<QueuedOutcome> {
  const { request } = answer;
  const byTool = new OptionsByTool(options.tools);
  byTool.checkAgainst(tools.names);
  const pending = (await session.pending()).find((held) => held.request === request);
  if (!pending) return answerLate(session, answer);
  const stored = new StoredCall(session, pending, tools, byTool);

  const kept = keptFor(session, request);
  const resolve = async (fields: Partial<Resolution>) => {
    const decision = await session.send({ ...answer, ...fields, event: 'resolve' });
    forget(session, request);
    if (kept && decision.request) keep(session, decision.request, kept);
    return decision;
  };
  if (!answer.approve) return { status: 'denied', decision: await resolve({}) };

  const edit = await stored.prepare(answer.args ?? undefined);
  return stored.withFreshFacts(edit, answer.facts, async (facts) => {
    const decision = await resolve({ args: edit, facts: isEmpty(facts) ? NO_FACTS : facts });
    if (decision.decision === 'ask') return { status: 'pending', decision };
    if (decision.decision !== 'allow') return { status: 'denied', decision };
    return stored.run(facts, decision.args);
  });
}

/** Runs a call that was approved and that nobody has claimed. */
export async function runApproved(
  session: BaseSession,
  approved: Pending,
  tools: QueuedTools,
  options: GateOptions,
): Promise<Outcome<unknown>> {
  const byTool = new OptionsByTool(options.tools);
  byTool.checkAgainst(tools.names);
  // Claiming a call that still waits would put its ask to nobody, and so refuse it.
  if ((await session.pending()).some(({ request }) => request === approved.request)) {
    throw fault('bad_argument', 'That request has not been approved. Use `answerQueued`.');
  }
  const stored = new StoredCall(session, approved, tools, byTool);
  await stored.prepare();
  return stored.withFreshFacts(undefined, undefined, (facts) => stored.run(facts));
}

/** The session knows what became of the request. It denies one that expired, and throws for any other. */
async function answerLate(
  session: BaseSession,
  { request, by, role }: QueuedAnswer,
): Promise<QueuedOutcome> {
  const decision = await session.send({ event: 'resolve', request, approve: false, by, role });
  return { status: 'denied', decision };
}

/** A `resolve` with empty facts would leave the stored ones in force. */
const NO_FACTS = { 'toolgate.none': true };
const isEmpty = (facts: Args): boolean => Object.values(facts).every((fact) => fact === undefined);
