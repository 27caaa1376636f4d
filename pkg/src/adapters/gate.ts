// One agent's turns and calls, in the steps that every framework has: the adapters only translate.

import { DeniedError, failure, messageOf, ToolgateError } from '../errors.js';
import type { Decision, Response } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import { runCall } from '../session/run.js';
import type { CallOptions, Outcome, Resolution } from '../session/types.js';
import { type Args, redeem, unlessApproved } from './redeem.js';
import { charsOf } from './size.js';
import type { Scope } from './subagent.js';
import * as say from './wording.js';

/** What the host knows about one tool. */
export interface ToolOptions extends Omit<CallOptions<Args>, 'agent'> {
  /** For a tool that reports failure in its output. A failed call sets no `unless_after` mark. */
  failed?: (output: unknown) => boolean;
}

export interface GateOptions {
  /** By the tool's name. */
  tools?: Record<string, ToolOptions>;
}

/** A call as a model made it. */
export interface ModelCall {
  id: string;
  tool: string;
  args: Args;
  /** The framework's own flag on the tool. */
  requires_approval?: boolean;
}

/** What a framework is to do with a call. */
export type Ruling = Verdict | { action: 'pause'; ask: Decision };
type Verdict = { action: 'run'; args?: Args } | { action: 'refuse'; text: string };

/** A model request that is about to be made. */
export interface Request {
  /** All that the model will read. */
  input: unknown;
  /** It ends in something that a person said. */
  fromUser: boolean;
  /** The ids of the calls that have a result in it. */
  answered: string[];
}

/** How that request has to change. */
export interface Turn {
  /** The model owes an explanation, so it gets no tools, and its reply does not end the run. */
  explains: boolean;
  offers(tool: string): boolean;
  /** To add as a last message, for this request alone. */
  note?: string;
}

/** A tool's own output, and whether it says that the tool failed. */
export type Reading = { output: unknown; failed?: boolean };

export class Gate {
  readonly session: BaseSession;
  /** None for the root. */
  readonly agent?: string;
  readonly #tools: Map<string, ToolOptions>;
  /** The calls that were judged fit to run and have not started. */
  readonly #admitted = new Map<string, ModelCall>();
  /** The ids of the calls that came back from a pause, and so may run only on their approval. */
  readonly #resumed = new Set<string>();
  readonly #warnings = new Set<string>();
  #reminder?: string;
  #stop?: Decision;

  constructor(scope: Scope, { tools = {} }: GateOptions = {}) {
    if ('session' in scope) ({ session: this.session, agent: this.agent } = scope);
    else this.session = scope;
    this.#tools = new Map(Object.entries(tools));
  }

  /** @throws {DeniedError} when the agent has to stop. */
  async turn({ input, fromUser, answered }: Request): Promise<Turn> {
    const { session, agent } = this;
    await this.#closeDropped(new Set(answered), fromUser);
    // A stopped call is first given its result, so that the history stays one that a model accepts.
    const stop = fromUser ? undefined : this.#stop;
    this.#stop = undefined;
    if (stop) throw new DeniedError({ ...stop, result: undefined });
    if (fromUser && !agent) await session.send({ event: 'user' });

    const decision = await session.send({ event: 'turn', agent, input_chars: charsOf(input) });
    if (decision.decision !== 'allow') throw new DeniedError({ ...decision, decision: 'stop' });
    const explains = decision.tools === 'none';
    const reminder = explains && (this.#reminder ?? say.EXPLAIN);
    const note = [...this.#warnings, decision.warning, reminder].filter(Boolean).join('\n\n');
    this.#warnings.clear();
    const offers = (tool: string) => !explains && !decision.hidden?.includes(tool);
    return { explains, offers, note: note || undefined };
  }

  /** Reports the model's reply. Its calls are judged after this, when its cost has been counted. */
  async response(reply: Response): Promise<void> {
    await this.session.send({ event: 'response', agent: this.agent, ...reply });
  }

  /** Decides a call that the model has just made. */
  async judge(call: ModelCall): Promise<Ruling> {
    this.#resumed.delete(call.id);
    const { facts, ...known } = this.#described(call);
    let decision: Decision;
    try {
      const told = typeof facts === 'function' ? await facts(call.args) : facts;
      decision = await this.session.send({ event: 'call', ...known, facts: told });
    } catch (error) {
      // Arguments that JSON cannot hold are the model's mistake, and no reason to end its run.
      return { action: 'refuse', text: say.notRun(failure(error).error.message) };
    }
    if (decision.decision !== 'ask') return this.#verdict(call, decision);
    // A sub-agent lives inside its parent's call, so it can neither pause nor leave a request behind.
    if (this.agent) return this.#admit(call);
    if (decision.role) return { action: 'refuse', text: say.queued(decision) };
    return this.session.host.approver ? this.#admit(call) : { action: 'pause', ask: decision };
  }

  /** Takes the answer that a framework brings back for a call that it paused with `request`. */
  async resume(call: ModelCall, request: string | undefined, answer: Resolution): Promise<Verdict> {
    this.#resumed.add(call.id);
    const decision = await redeem(this.session, this.#described(call), request, answer);
    if (decision.decision !== 'ask') return this.#verdict(call, decision);
    if (decision.role) return { action: 'refuse', text: say.queued(decision) };
    // The request is closed at the next turn, like any whose call has a result.
    return { action: 'refuse', text: say.ASKS_NOW };
  }

  /**
   * Claims a call, runs it and reports its result. It is judged once more, whatever came before.
   * `read` finds, in what the framework returns, the tool's own output and whether it failed.
   */
  async run<Result>(
    call: ModelCall,
    tool: (args: Args) => Result,
    read = (result: Awaited<Result>): Reading => ({ output: result }),
  ): Promise<Outcome<Awaited<Result>>> {
    const { requires_approval } = this.#admitted.get(call.id) ?? call;
    this.#admitted.delete(call.id);
    let returned: { output: Awaited<Result> } | undefined;
    const start = async (args: Args) => {
      returned = { output: await tool(args) };
      const { output, failed } = read(returned.output);
      // The session hears of a failure, and the model still gets the tool's own words.
      if (failed || this.#tools.get(call.tool)?.failed?.(output)) throw output;
      return output;
    };
    const described = this.#described({ ...call, requires_approval });
    const veto = this.#resumed.has(call.id) ? unlessApproved : undefined;
    const outcome = await runCall(this.session, described, start, veto).catch(lacksRole);

    const { decision } = outcome;
    this.#hear(decision);
    if (outcome.status === 'denied') {
      const isLate = decision.code === 'no_approver' && !this.agent;
      return isLate ? { ...outcome, decision: { ...decision, result: say.ASKS_NOW } } : outcome;
    }
    const { receipt } = outcome;
    if ('ok' in receipt) this.#reminder = receipt.reminder;
    if (returned) return { status: 'done', decision, receipt, ...returned };
    return outcome as Outcome<never>;
  }

  #described(call: ModelCall) {
    const { failed: _, ...options } = this.#tools.get(call.tool) ?? {};
    const requires_approval = call.requires_approval || options.requires_approval || undefined;
    return { ...options, ...call, requires_approval, agent: this.agent };
  }

  #verdict(call: ModelCall, decision: Decision): Verdict {
    this.#hear(decision);
    if (decision.decision === 'allow') return this.#admit(call, decision.args);
    return { action: 'refuse', text: decision.result ?? say.notRun(decision.reason) };
  }

  #admit(call: ModelCall, edited?: Args): Verdict {
    this.#admitted.set(call.id, call);
    return { action: 'run', args: edited };
  }

  #hear(decision: Decision): void {
    if (decision.warning) this.#warnings.add(decision.warning);
    if (decision.decision === 'stop') this.#stop ??= decision;
  }

  /** Ends the calls that were left behind: those that a user rejected, or talked past. */
  async #closeDropped(answered: Set<string>, fromUser: boolean): Promise<void> {
    const { session, agent } = this;
    const isOver = (id: string) => fromUser || answered.has(id);
    for (const id of [...this.#admitted.keys()].filter(isOver)) {
      this.#admitted.delete(id);
      await session.send({ event: 'result', agent, id, cancelled: true }).catch(failure);
    }
    if (agent) return;
    for (const { request, call, ask, agent: asker } of await session.pending()) {
      if (asker !== 'root' || ask.role || !isOver(call.id)) continue;
      const refusal = await session
        .send({ event: 'resolve', request, approve: false })
        .catch(failure);
      if ('decision' in refusal) this.#hear(refusal);
    }
  }
}

/** An approver without the role that a sub-agent's call needs has not approved it. */
function lacksRole(error: unknown): Outcome<never> {
  if (!(error instanceof ToolgateError) || error.code !== 'role_required') throw error;
  const reason = messageOf(error);
  const result = say.notRun('It needs an approver with another role.');
  return { status: 'denied', decision: { decision: 'deny', code: 'refused', reason, result } };
}

/** A tool's input as the gate takes it. One that is no object goes by the name `input`. */
export function argsOf(input: unknown): Args {
  const isObject = typeof input === 'object' && input !== null && !Array.isArray(input);
  return isObject ? (input as Args) : { input };
}
