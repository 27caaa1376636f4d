// The life of one call: decide, ask, claim, run, report.

import { DeniedError, failure, ToolgateError } from '../errors.js';
import type { Call, CallResult, Decision, Pending } from '../generated/protocol.js';
import { randomId } from '../system.js';
import type { BaseSession } from './base.js';
import type { Approver, Outcome, Resolution, ToolCall } from './types.js';

/** The longest delay that `setTimeout` keeps. */
const MAX_DELAY = 2 ** 31 - 1;

/** `veto` may give a denial in place of the decision that lets the call run. */
export async function runCall<Args extends object, Output>(
  session: BaseSession,
  { id = randomId(), agent, args, facts, ...fields }: ToolCall<Args>,
  tool: (args: Args) => Output,
  veto?: (allowed: Decision) => Decision | undefined,
): Promise<Outcome<Awaited<Output>>> {
  const report = (result: Omit<CallResult, 'id'>) =>
    session.send({ event: 'result', id, agent, ...result }).catch(failure);

  let decision: Decision;
  for (;;) {
    const known = typeof facts === 'function' ? await facts(args) : facts;
    const call: Call = { ...fields, id, args: args as Call['args'], facts: known };
    // A claim counts only if the call is allowed, so the usual call takes this one event.
    decision = await session.send({ event: 'call', ...call, agent, claim: true });
    if (decision.decision !== 'ask') break;
    try {
      do {
        decision = await resolve(session, decision, { ...call, args: args as Call['args'] }, agent);
        args = (decision.args as Args | undefined) ?? args;
      } while (decision.decision === 'ask');
    } catch (error) {
      await report({ cancelled: true });
      throw error;
    }
    if (decision.decision !== 'allow') break;
  }
  if (decision.decision !== 'allow') return { status: 'denied', decision };
  const denial = veto?.(decision);
  if (denial) {
    await report({ cancelled: true });
    return { status: 'denied', decision: denial };
  }

  let output: Awaited<Output>;
  try {
    output = await tool(args);
  } catch (error) {
    return { status: 'failed', decision, error, receipt: await report({ failed: true }) };
  }
  return { status: 'done', decision, output, receipt: await report({ output: output ?? null }) };
}

/** A call's output. Its denial or its own error is thrown. */
export function outputOf<Output>(outcome: Outcome<Output>): Output {
  if (outcome.status === 'denied') throw new DeniedError(outcome.decision);
  if (outcome.status === 'failed') throw outcome.error;
  return outcome.output;
}

/** Puts one ask to the session's approver, and gives what the gate makes of the answer. */
async function resolve(
  session: BaseSession,
  ask: Decision,
  call: Call,
  agent = 'root',
): Promise<Decision> {
  const { request = '' } = ask;
  const answer = (resolution: Resolution) =>
    session.send({ ...resolution, event: 'resolve', id: call.id, agent, request });

  const { approver } = session.host;
  if (!approver) return answer({ approve: false, no_approver: true });
  const at = (await askedAt(session, ask)) ?? session.now();
  const resolution = await consult(approver, { request, agent, at, call, ask });
  try {
    return await answer(resolution);
  } catch (error) {
    if (!(error instanceof ToolgateError) || error.code !== 'unknown_request') throw error;
    // Somebody else answered first. After a yes here, the claim finds out what they said.
    if (resolution.approve && !resolution.args) return { ...ask, decision: 'allow' };
    return { decision: 'deny', code: 'refused', reason: error.message };
  }
}

/** When an ask that can expire was made, by the session's own time, which may be a database's. */
async function askedAt(session: BaseSession, ask: Decision): Promise<number | undefined> {
  if (ask.expires_at === undefined) return undefined;
  try {
    return (await session.pending()).find(({ request }) => request === ask.request)?.at;
  } catch {
    // A store that stays down denies the answer.
    return undefined;
  }
}

/** The approver's answer, or a refusal once the request has expired. */
async function consult(approver: Approver, pending: Pending): Promise<Resolution> {
  const expiry = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const expired = new Promise<Resolution>((settle) => {
    const delay = (pending.ask.expires_at ?? Number.POSITIVE_INFINITY) - pending.at;
    if (delay >= MAX_DELAY - 10) return;
    // A timer may fire a moment early, and the gate should see that the time is up.
    timer = setTimeout(() => {
      settle({ approve: false, reason: 'Nobody answered in time.' });
      expiry.abort();
    }, delay + 10);
  });
  try {
    const answer = await Promise.race([expired, approver(pending, { signal: expiry.signal })]);
    return typeof answer === 'object' && answer !== null ? answer : { approve: answer === true };
  } finally {
    clearTimeout(timer);
  }
}
