// Calls that need a role. The conversation goes on without them, and the server runs them later.

import { fault } from '../errors.js';
import type { Decision } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import type { Outcome, Resolution } from '../session/types.js';
import { Gate, type GateOptions, type Reading } from './gate.js';
import type { Args } from './redeem.js';

/** An approver's answer to the request with this token. */
export type QueuedAnswer = Resolution & { request: string };

/** How a queued call ended. It is still `pending` if it also needs someone else's approval. */
export type QueuedOutcome = Outcome<unknown> | { status: 'pending'; decision: Decision };

interface Runner {
  run(args: Args): unknown;
  read?(result: unknown): Reading;
}

/** Answers a request on the server and, if that approves it, runs the call that the session stored. */
export async function runQueued(
  session: BaseSession,
  answer: QueuedAnswer,
  find: (tool: string, id: string) => Runner | undefined,
  options?: GateOptions,
): Promise<QueuedOutcome> {
  const pending = (await session.pending()).find(({ request }) => request === answer.request);
  if (!pending) throw fault('unknown_request', `No request \`${answer.request}\` is pending.`);
  const { links: _, globs: __, args = {}, ...call } = pending.call;
  const tool = find(call.tool, call.id);
  if (!tool)
    throw fault('bad_argument', `\`${call.tool}\` is not among the tools that were given.`);

  const decision = await session.send({ ...answer, event: 'resolve' });
  if (decision.decision === 'ask') return { status: 'pending', decision };
  if (decision.decision !== 'allow') return { status: 'denied', decision };
  const { id, tool: name, ...stored } = call;
  const tools = { [name]: { ...stored, ...options?.tools?.[name] } };
  const gate = new Gate({ session, agent: pending.agent }, { tools });
  return gate.run({ id, tool: name, args: decision.args ?? args }, tool.run, tool.read);
}
