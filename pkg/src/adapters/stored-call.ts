// A call that a session has stored, run on the server with a framework's tool.

import { fault } from '../errors.js';
import type { Call, Pending } from '../generated/protocol.js';
import { NOBODY } from '../session/approver.js';
import type { BaseSession } from '../session/base.js';
import { factsNow } from '../session/run.js';
import { TurnQueue, turnsOf } from '../session/turns.js';
import type { Outcome } from '../session/types.js';
import { type Args, hadContext, ownFactsOf, parseEdit } from './call.js';
import { Gate, type Reading } from './gate.js';
import { keptFor } from './kept.js';
import { MissingContext } from './missing-context.js';
import type { OptionsByTool, ToolOptions } from './options.js';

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

export class StoredCall {
  readonly #session: BaseSession;
  readonly #pending: Pending;
  readonly #runner: Runner;
  readonly #settings: ToolOptions;
  readonly #missing?: MissingContext;

  /** @throws {ToolgateError} if its tool is not among these. */
  constructor(session: BaseSession, pending: Pending, tools: QueuedTools, byTool: OptionsByTool) {
    const {
      id: _id,
      tool,
      args: _args,
      links: _links,
      globs: _globs,
      facts: _facts,
      ...stored
    } = pending.call;
    const kept = keptFor(session, pending.request);
    const { given, option } = tools.context(tool);
    this.#missing = hadContext(pending.call) ? new MissingContext(tool, option) : undefined;
    const runner = tools.runner(pending.call, given ?? kept?.context ?? this.#missing?.standIn);
    if (!runner) throw fault('bad_argument', `\`${tool}\` is not among the tools that were given.`);
    this.#session = session;
    this.#pending = pending;
    this.#runner = runner;
    this.#settings = { ...stored, ...kept?.options, ...byTool.of(tool) };
  }

  /** Throws if the tool cannot be run. It gives what the tool's schema makes of an edit. */
  async prepare(edit?: Args): Promise<Args | undefined> {
    await this.#runner.prepare?.();
    if (edit === undefined) return undefined;
    return parseEdit({ tool: this.#pending.call.tool, parse: this.#runner.parse }, edit);
  }

  /** Does `work` with the facts as they are now. If they are looked up, it holds a turn meanwhile. */
  async withFreshFacts<T>(
    edit: Args | undefined,
    given: Args | undefined,
    work: (facts: Args) => Promise<T>,
  ): Promise<T> {
    const { agent, call: stored } = this.#pending;
    const { id, tool } = stored;
    const { facts: own, failed: _, ...described } = this.#settings;
    // A function is the freshest source, and then what came with this very answer.
    const facts = typeof own === 'function' ? own : (given ?? own);
    const args = edit ?? stored.args ?? {};
    const call = { ...described, id, tool, args, facts: ownFactsOf(stored) };
    // The gate also refuses a misspelt option here, while the request still waits.
    const needsFacts = await this.#session.readsFacts({ ...call, event: 'call', agent });
    if (needsFacts && !facts) throw noFreshFacts(tool);

    const start = async () => work({ ...(await factsNow(facts, args)), ...call.facts });
    return typeof facts === 'function' ? inTurn(this.#session, tool, start) : start();
  }

  /** Claims it and runs it. Another worker may have done so, and then not even a grant runs it again. */
  run(facts: Args, edit?: Args): Promise<Outcome<unknown>> {
    const { agent, call } = this.#pending;
    const { id, tool, args = {} } = call;
    const runner = this.#runner;
    const start = async (allowed: Args) => {
      const result = await runner.run(allowed);
      // A framework may put a vague output in place of the tool's error.
      if (this.#missing?.error && runner.read?.(result).failed) throw this.#missing.error;
      return result;
    };
    const tools = { [tool]: { ...this.#settings, facts } };
    const gate = new Gate({ session: this.#session, agent }, { tools });
    // What comes up between an approval and the call's start is not for the approver of the chat.
    const hooks = { answer: () => NOBODY, needsItsApproval: true };
    return gate.run({ id, tool, args: edit ?? args }, start, runner.read, hooks);
  }
}

/** The facts that were stored with a request tell how things stood when it was made. */
function noFreshFacts(tool: string): Error {
  const message =
    `The policy judges \`${tool}\` by facts, and there are no current ones. ` +
    'Give `answerQueued` or `finishQueued` the options that `gate` had, as the last argument: ' +
    `\`{ tools: { ${tool}: { facts } } }\`. The request is still pending.`;
  return fault('bad_argument', message);
}

/** Facts reach across conversations and tools, so approved calls have one queue for all. */
const approved = new TurnQueue();

/** Takes the turn of this process, then of the store's other processes, then of the conversation. */
function inTurn<T>(session: BaseSession, tool: string, work: () => Promise<T>): Promise<T> {
  const inSession = () => turnsOf(session, tool).add(work);
  return approved.isEntered ? inSession() : approved.add(() => session.exclusive(inSession));
}
