// Answers that arrive after the run that asked has ended. Each spends a request's token, which the
// session accepts once, so neither a replayed nor a forged answer runs anything.

import { failure } from '../errors.js';
import type { Decision } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import { factsNow } from '../session/run.js';
import type { Resolution, ToolCall } from '../session/types.js';
import { type Args, aliasOf, canonical } from './call.js';
import * as say from './wording.js';

/** Answers a paused call, if it is the very call that `request` showed. A chat client has no role. */
export async function redeem(
  session: BaseSession,
  { facts, ...call }: ToolCall<Args>,
  alias: string | undefined,
  request: string | undefined,
  { approve, args, remember, reason }: Resolution,
): Promise<Decision> {
  const pending = (await session.pending()).find((held) => held.request === request);
  if (!pending) {
    // It may have been answered through the session itself, and not have run yet.
    const { decision } = await session.explain({
      ...call,
      facts: await factsNow(facts, call.args),
    });
    const stands = decision.code === 'approved' ? approve : decision.decision === 'deny';
    return stands ? decision : denial(say.STALE);
  }
  const shownAlias = aliasOf(pending.call) ?? alias;
  if (identity(pending.call) !== identity(call) || shownAlias !== alias) return denial(say.ALTERED);
  if (pending.ask.role) return pending.ask;
  const fresh = approve ? await factsNow(facts, args ?? call.args) : undefined;
  const answer = await session
    .send({ event: 'resolve', request, approve, args, facts: fresh, remember, reason })
    .catch(failure);
  if (!('error' in answer)) return answer;
  return denial(answer.error.code === 'unknown_request' ? say.STALE : answer.error.message);
}

/**
 * Two resumes can both find an approval unused. By the time that the slower one claims, the call is
 * over and its id names a new one, which a remembered approval would let run.
 */
export function unlessApproved({ code }: Decision): Decision | undefined {
  return code === 'approved' ? undefined : { ...denial(say.STALE), result: say.notRun(say.STALE) };
}

function denial(reason: string): Decision {
  return { decision: 'deny', code: 'refused', reason };
}

function identity({ id, tool, args = {} }: Partial<ToolCall<Args>>): string {
  return canonical([id, tool, args]);
}
