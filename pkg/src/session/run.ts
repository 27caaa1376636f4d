// The life of one call: decide, ask, claim, run, report.

import { DeniedError, failure, messageOf, ToolgateError } from '../errors.js';
import type { Call, CallResult, Decision, Pending } from '../generated/protocol.js';
import { randomId } from '../system.js';
import type { BaseSession } from './base.js';
import { turnsOf } from './turns.js';
import type { Approver, CallOptions, Outcome, Resolution, ToolCall } from './types.js';

/** The longest delay that `setTimeout` keeps. */
const MAX_DELAY = 2 ** 31 - 1;

/** Where an adapter has a say in a call. */
export interface Hooks {
  /** The call takes its turn even if it needs no approval, since a model started it with others. */
  alwaysTakesTurn?: boolean;
  /** May answer an ask in the approver's place. */
  answer?(ask: Decision): Resolution | undefined;
  /** Gives what the tool's schema makes of an approver's edit, or throws. */
  parseEdit?(args: Record<string, unknown>): Promise<Record<string, unknown>>;
  /** May give a denial in place of the decision that lets the call run. */
  veto?(allowed: Decision): Decision | undefined;
}

/** What the host knows, at this moment, about a call with these arguments. */
export async function factsNow<Args>(
  facts: CallOptions<Args>['facts'],
  args: Args,
): Promise<Call['facts']> {
  return typeof facts === 'function' ? facts(args) : facts;
}

/** How far a call has come. */
type Progress<Output> = Outcome<Output> | { status: 'asking'; decision: Decision };

export async function runCall<Args extends object, Output>(
  session: BaseSession,
  { id = randomId(), agent, args, facts, ...fields }: ToolCall<Args>,
  tool: (args: Args) => Output,
  hooks: Hooks = {},
): Promise<Outcome<Awaited<Output>>> {
  type Step = Promise<Progress<Awaited<Output>>>;
  let known = typeof facts === 'function' ? undefined : facts;
  const call = (): Call => ({ ...fields, id, args: args as Call['args'], facts: known });
  const report = (result: Omit<CallResult, 'id'>) =>
    session.send({ event: 'result', id, agent, ...result }).catch(failure);
  const inTurn = (step: () => Step) =>
    typeof facts === 'function' ? turnsOf(session, fields.tool).add(step) : step();

  async function cancel(error: unknown): Promise<never> {
    await report({ cancelled: true });
    throw error;
  }

  async function begin(): Step {
    if (typeof facts === 'function') known = await facts(args);
    return claimAndRun();
  }

  async function claimAndRun(): Step {
    // A claim counts only if the call is allowed, so the usual call takes this one event.
    const decision = await session.send({ event: 'call', ...call(), agent, claim: true });
    if (decision.decision !== 'allow') return notAllowed(decision);
    const denial = hooks.veto?.(decision);
    if (denial) {
      await report({ cancelled: true });
      return notAllowed(denial);
    }
    let output: Awaited<Output>;
    try {
      output = await tool(args);
    } catch (error) {
      return { status: 'failed', decision, error, receipt: await report({ failed: true }) };
    }
    return { status: 'done', decision, output, receipt: await report({ output: output ?? null }) };
  }

  async function answerTo(ask: Decision): Promise<Resolution> {
    const answer = hooks.answer?.(ask) ?? (await askApprover(session, ask, call(), agent));
    return answer.approve ? withParsedEdit(answer, hooks) : answer;
  }

  async function goOn(ask: Decision, answer: Resolution): Step {
    // The world has moved on while the approver thought, and an edit is another call.
    const isJudgedAgain = answer.approve && facts !== undefined;
    if (isJudgedAgain) known = await factsNow(facts, (answer.args ?? args) as Args).catch(cancel);
    const told = isJudgedAgain ? { ...answer, facts: known } : answer;
    const decision = await resolve(session, ask, { ...told, id, agent }).catch(cancel);
    args = (decision.args as Args | undefined) ?? args;
    return decision.decision === 'allow' ? claimAndRun() : notAllowed(decision);
  }

  let progress = await (hooks.alwaysTakesTurn ? inTurn(begin) : begin());
  while (progress.status === 'asking') {
    // No turn is held while a person thinks.
    const ask = progress.decision;
    const answer = await answerTo(ask).catch(cancel);
    progress = await (answer.approve ? inTurn(() => goOn(ask, answer)) : goOn(ask, answer));
  }
  return progress;
}

function notAllowed(decision: Decision): Progress<never> {
  return { status: decision.decision === 'ask' ? 'asking' : 'denied', decision };
}

/** A call's output. Its denial or its own error is thrown. */
export function outputOf<Output>(outcome: Outcome<Output>): Output {
  if (outcome.status === 'denied') throw new DeniedError(outcome.decision);
  if (outcome.status === 'failed') throw outcome.error;
  return outcome.output;
}

/** Puts one ask to the session's approver. */
async function askApprover(
  session: BaseSession,
  ask: Decision,
  call: Call,
  agent = 'root',
): Promise<Resolution> {
  const { approver } = session.host;
  if (!approver) return { approve: false, no_approver: true };
  const at = (await askedAt(session, ask)) ?? session.now();
  return consult(approver, { request: ask.request ?? '', agent, at, call, ask });
}

/** An approver that is a function would give the same answer again, so its bad edit is a refusal. */
async function withParsedEdit(answer: Resolution, { parseEdit }: Hooks): Promise<Resolution> {
  if (!answer.args || !parseEdit) return answer;
  try {
    return { ...answer, args: await parseEdit(answer.args) };
  } catch (error) {
    return { approve: false, reason: messageOf(error), by: answer.by, role: answer.role };
  }
}

/** Gives what the gate makes of the answer to an ask. */
async function resolve(
  session: BaseSession,
  ask: Decision,
  answer: Resolution & { id: string; agent?: string },
): Promise<Decision> {
  const { agent = 'root' } = answer;
  try {
    return await session.send({ ...answer, event: 'resolve', agent, request: ask.request ?? '' });
  } catch (error) {
    if (!(error instanceof ToolgateError) || error.code !== 'unknown_request') throw error;
    // Somebody else answered first. After a yes here, the claim finds out what they said.
    if (answer.approve && !answer.args) return { ...ask, decision: 'allow' };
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
