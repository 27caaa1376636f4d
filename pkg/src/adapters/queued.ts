// Calls that need a role. The conversation goes on without them, and the server runs them later.

import { fault } from '../errors.js';
import type { Call, Decision } from '../generated/protocol.js';
import { NOBODY } from '../session/approver.js';
import type { BaseSession } from '../session/base.js';
import { factsNow } from '../session/run.js';
import { TurnQueue, turnsOf } from '../session/turns.js';
import type { Outcome, Resolution } from '../session/types.js';
import { type Args, hadContext, ownFactsOf, parseEdit } from './call.js';
import { Gate, type Reading } from './gate.js';
import { forget, keep, keptFor } from './kept.js';
import { MissingContext } from './missing-context.js';
import { type GateOptions, OptionsByTool, type ToolOptions } from './options.js';

/** An approver's answer to the request with this token. */
export type QueuedAnswer = Resolution & { request: string };

/** How a queued call ended. It is still `pending` if it also needs someone else's approval. */
export type QueuedOutcome = Outcome<unknown> | { status: 'pending'; decision: Decision };

/** A framework's tool, ready for one call. */
export interface Runner {
  /** Throws if the tool cannot be run with what the caller has given. */
  prepare?(): void | Promise<void>;
  parse(edit: Args): Promise<Args>;
  run(args: Args): unknown;
  read?(result: unknown): Reading;
}

/** The tools that an answer was given, in their framework's terms. */
export interface QueuedTools {
  names: string[];
  /** The context that the caller gave for this tool, and the option that gives one. */
  context(tool: string): { given: unknown; option: string };
  runner(call: Call, context: unknown): Runner | undefined;
}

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
  if (!pending) throw fault('unknown_request', `No request \`${request}\` is pending.`);
  const { id, tool, args = {}, links: _, globs: __, facts: ___, ...stored } = pending.call;

  const kept = keptFor(session, request);
  const { given, option } = tools.context(tool);
  const missing = hadContext(pending.call) ? new MissingContext(tool, option) : undefined;
  const context = given ?? kept?.context ?? missing?.standIn;
  const runner = tools.runner(pending.call, context);
  if (!runner) throw fault('bad_argument', `\`${tool}\` is not among the tools that were given.`);

  const resolve = async (fields: Partial<Resolution>) => {
    const decision = await session.send({ ...answer, ...fields, event: 'resolve' });
    forget(session, request);
    if (kept && decision.request) keep(session, decision.request, kept);
    return decision;
  };
  if (!answer.approve) return { status: 'denied', decision: await resolve({}) };

  await runner.prepare?.();
  const changed = answer.args ?? undefined;
  const edit =
    changed === undefined ? undefined : await parseEdit({ tool, parse: runner.parse }, changed);
  const settings = { ...stored, ...kept?.options, ...byTool.of(tool) };
  const facts = freshestFacts(settings, answer);
  const { facts: _facts, failed: _failed, ...described } = settings;
  const call = { ...described, id, tool, args: edit ?? args, facts: ownFactsOf(pending.call) };
  // The gate also refuses a misspelt option here, while the request still waits.
  const needsFacts = await session.readsFacts({ ...call, event: 'call', agent: pending.agent });
  if (needsFacts && !facts) throw noFreshFacts(tool);

  const run = async (allowed: Args) => {
    const result = await runner.run(allowed);
    // A framework may put a vague output in place of the tool's error.
    if (missing?.error && runner.read?.(result).failed) throw missing.error;
    return result;
  };
  const approve = async (): Promise<QueuedOutcome> => {
    const fresh = { ...(await factsNow(facts, call.args)), ...call.facts };
    const decision = await resolve({ args: edit, facts: isEmpty(fresh) ? NO_FACTS : fresh });
    if (decision.decision === 'ask') return { status: 'pending', decision };
    if (decision.decision !== 'allow') return { status: 'denied', decision };
    const scope = { session, agent: pending.agent };
    const gate = new Gate(scope, { tools: { [tool]: { ...settings, facts: fresh } } });
    return gate.run({ id, tool, args: decision.args ?? args }, run, runner.read, noApprover);
  };
  return typeof facts === 'function' ? inTurn(session, tool, approve) : approve();
}

/** A function is the freshest source, and then what came with this very answer. */
function freshestFacts({ facts }: ToolOptions, answer: QueuedAnswer): ToolOptions['facts'] {
  return typeof facts === 'function' ? facts : (answer.facts ?? facts);
}

/** The facts that were stored with a request tell how things stood when it was made. */
function noFreshFacts(tool: string): Error {
  const message =
    `The policy judges \`${tool}\` by facts, and there are no current ones. ` +
    'Give `answerQueued` the options that `gate` had, as its last argument: ' +
    `\`{ tools: { ${tool}: { facts } } }\`. The request is still pending.`;
  return fault('bad_argument', message);
}

/** A `resolve` with empty facts would leave the stored ones in force. */
const NO_FACTS = { 'toolgate.none': true };
const isEmpty = (facts: Args): boolean => Object.values(facts).every((fact) => fact === undefined);

/** What comes up between an approval and the call's start is not for the approver of the chat. */
const noApprover = (): Resolution => NOBODY;

/** Facts reach across conversations and tools, so approved calls have one queue for all. */
const approved = new TurnQueue();

/** Takes the turn of this process, then of the store's other processes, then of the conversation. */
function inTurn<T>(session: BaseSession, tool: string, work: () => Promise<T>): Promise<T> {
  const inSession = () => turnsOf(session, tool).add(work);
  return approved.isEntered ? inSession() : approved.add(() => session.exclusive(inSession));
}
