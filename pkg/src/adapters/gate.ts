// One agent's turns and calls, in the steps that every framework has: the adapters only translate.

import { DeniedError, failure, messageOf, ToolgateError } from '../errors.js';
import { type Code, type Decision, type Event, LACKS_ROLE } from '../generated/protocol.js';
import { request } from '../module.js';
import type { BaseSession } from '../session/base.js';
import { factsNow, type Hooks, runCall } from '../session/run.js';
import type { Outcome, Resolution } from '../session/types.js';
import { type Args, canonical, type ModelCall, parseEdit } from './call.js';
import { keep } from './kept.js';
import { type GateOptions, OptionsByTool } from './options.js';
import { redeem, withdrawRepeat } from './paused.js';
import { Replies } from './replies.js';
import { charsOf } from './size.js';
import { type CallStatus, noteStatus, statusOf } from './status.js';
import type { Scope } from './subagent.js';
import { beginTurn } from './turn.js';
import { estimatedUsage } from './usage.js';
import * as say from './wording.js';

/** What a framework is to do with a call. */
export type Ruling = Verdict | { action: 'pause'; ask: Decision };
type Verdict = { action: 'run'; args?: Args } | Refusal;
/** `text` is for the model, and `status` for a chat client. A checkpoint may hold one with no `status`. */
type Refusal = { action: 'refuse'; text: string; status?: CallStatus };

/** A call that may start. */
interface Admitted extends ModelCall {
  /** If it was claimed as it was judged: the allow, and the JSON of the arguments that it is about. */
  claimed?: { allow: Decision; args: string };
}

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
  offers(tool: string, alias?: string): boolean;
  /** To add as a last message, for this request alone. */
  note?: string;
  /** The size of the request. */
  inputChars: number;
}

/** A tool's own output, and whether it says that the tool failed. */
export type Reading = { output: unknown; failed?: boolean };

export class Gate {
  readonly session: BaseSession;
  /** None for the root. */
  readonly agent?: string;
  readonly options: OptionsByTool;
  readonly replies: Replies;
  /** The calls that were judged fit to run and have not started. */
  readonly #admitted = new Map<string, Admitted>();
  /** The ids of the calls that came back from a pause, and so may run only on their approval. */
  readonly #resumed = new Set<string>();
  readonly #warnings = new Set<string>();
  /** Some request waited for an approver with a role as this turn began. */
  #hasQueued = false;
  #reminder?: string;
  #stop?: Decision;

  constructor(scope: Scope, { tools }: GateOptions = {}) {
    if ('session' in scope) ({ session: this.session, agent: this.agent } = scope);
    else this.session = scope;
    this.options = new OptionsByTool(tools);
    this.replies = new Replies(this.session, this.agent);
  }

  /** @throws {DeniedError} when the agent has to stop. */
  async turn({ input, fromUser, answered }: Request): Promise<Turn> {
    const { session, agent } = this;
    await this.replies.flush();
    const before = this.#takeDropped(new Set(answered), fromUser);
    // A stopped call is first given its result, so that the history stays one that a model accepts.
    const stop = fromUser ? undefined : this.#stop;
    this.#stop = undefined;
    if (stop) {
      for (const event of before) await session.send(event).catch(failure);
      throw new DeniedError({ ...stop, result: undefined });
    }

    const inputChars = charsOf(input);
    const begun = await beginTurn(session, { agent, inputChars, fromUser, answered, before });
    const decision = begun.turn;
    this.#hasQueued = begun.has_queued;
    if (decision.decision !== 'allow') throw new DeniedError({ ...decision, decision: 'stop' });
    const explains = decision.tools === 'none';
    const reminder = explains && (this.#reminder ?? say.EXPLAIN);
    const note = [...this.#warnings, decision.warning, reminder].filter(Boolean).join('\n\n');
    this.#warnings.clear();
    const offers = (tool: string, alias?: string) => {
      const { hidden: patterns } = decision;
      if (explains || !patterns?.length) return !explains;
      const { server = null } = this.options.of(tool);
      const names = alias ? [tool, alias] : [tool];
      return !request<boolean>({ adapter: { withheld: { patterns, server, names } } });
    };
    return { explains, offers, note: note || undefined, inputChars };
  }

  /** Charges a reply whose usage will never come. It cannot fail, since what cut it short is the error to tell. */
  async cutShort({ inputChars }: Turn, model: string | undefined, outputChars = 0): Promise<void> {
    const usage = estimatedUsage(inputChars, outputChars);
    await this.replies.send({ model, usage }).catch(() => {});
  }

  /** Decides a call that the model has just made, after its reply has been charged. */
  async judge(call: ModelCall): Promise<Ruling> {
    this.#resumed.delete(call.id);
    try {
      return this.#noted(call, await this.#judge(call));
    } finally {
      await this.replies.flush();
    }
  }

  async #judge(call: ModelCall): Promise<Ruling> {
    const { facts, ...known } = this.#described(call);
    // Facts that are looked up need their turn, and a repeat of a queued call may yet be withdrawn.
    const claim = call.startsAtOnce && typeof facts !== 'function' && !this.#hasQueued;
    let decision: Decision;
    try {
      const told = await factsNow(facts, call.args);
      decision = await this.replies.ahead({
        event: 'call',
        ...known,
        facts: told,
        claim: claim || undefined,
      });
    } catch (error) {
      // Arguments that JSON cannot hold are the model's mistake, and no reason to end its run.
      return ownRefusal('gate_error', say.notRun(failure(error).error.message));
    }
    if (decision.decision === 'deny' || decision.decision === 'stop') {
      return this.#verdict(call, decision);
    }
    // A sub-agent lives inside its parent's call, so it can neither pause nor leave a request behind.
    if (decision.decision === 'ask' && this.agent) return this.#admit(call);
    if (decision.decision === 'ask' && decision.role) return this.#queue(call, decision);

    // Facts or marks may have changed, so that this needs no role though the same call still waits for one.
    if (this.#hasQueued) {
      const earlier = await withdrawRepeat(this.session, call, known);
      if (earlier) return refusal(earlier, say.stillQueued(earlier));
    }
    if (decision.decision === 'allow') {
      const claimed = claim ? { allow: decision, args: canonical(call.args) } : undefined;
      return this.#verdict({ ...call, claimed }, decision);
    }
    if (this.session.host.approver) return this.#admit(call);
    this.#keep(call, decision);
    return { action: 'pause', ask: decision };
  }

  /** Takes the answer that a framework brings back for a call that it paused with `request`. */
  async resume(call: ModelCall, request: string | undefined, answer: Resolution): Promise<Verdict> {
    this.#resumed.add(call.id);
    const decision = await redeem(this.session, call, this.#described(call), request, answer);
    if (decision.decision !== 'ask') return this.#noted(call, this.#verdict(call, decision));
    // The request is closed at the next turn, like any whose call has a result.
    if (!decision.role) return this.#noted(call, ownRefusal('no_approver', say.ASKS_NOW));
    const edited = { ...call, args: decision.args ?? call.args };
    return this.#noted(call, await this.#queue(edited, decision));
  }

  /**
   * Claims a call, runs it and reports its result. Unless it was claimed as it was judged, it is judged once more.
   * `read` finds, in what the framework returns, the tool's own output and whether it failed.
   */
  async run<Result>(
    call: ModelCall,
    tool: (args: Args) => Result,
    read = (result: Awaited<Result>): Reading => ({ output: result }),
    given?: Pick<Hooks, 'answer' | 'needsItsApproval'>,
  ): Promise<Outcome<Awaited<Result>>> {
    const { requires_approval, context, claimed }: Admitted = this.#admitted.get(call.id) ?? call;
    this.#admitted.delete(call.id);
    // A callback may have changed the arguments since, and the claim is not for those.
    const isClaimed = claimed && claimed.args === canonical(call.args);
    if (claimed && !isClaimed) {
      await this.session.send({ event: 'give_back', agent: this.agent, id: call.id });
    }
    let returned: { output: Awaited<Result> } | undefined;
    const start = async (args: Args) => {
      returned = { output: await tool(args) };
      const { output, failed } = read(returned.output);
      // The session hears of a failure, and the model still gets the tool's own words.
      if (failed || this.options.of(call.tool).failed?.(output)) throw output;
      return output;
    };
    const described = this.#described({ ...call, requires_approval, context });
    const hooks: Hooks = {
      alwaysTakesTurn: true,
      claimed: isClaimed ? claimed.allow : undefined,
      parseEdit: (args) => parseEdit(call, args),
      needsItsApproval: this.#resumed.has(call.id),
      ...given,
    };
    const outcome = await runCall(this.session, described, start, hooks).catch(lacksRole);

    const { decision } = outcome;
    this.#hear(decision);
    if (outcome.status === 'denied') {
      this.#note(call, statusOf(decision));
      const isLate = decision.code === 'no_approver' && !this.agent;
      return isLate ? { ...outcome, decision: { ...decision, result: say.ASKS_NOW } } : outcome;
    }
    const { receipt } = outcome;
    if ('ok' in receipt) this.#reminder = receipt.reminder;
    if (returned) return { status: 'done', decision, receipt, ...returned };
    return outcome as Outcome<never>;
  }

  /**
   * Runs a call that only passes the conversation to another gated agent, and so has no risk of its
   * own. No framework can pause one or give it a result, so a denial goes in the model's next request.
   */
  async handOff(
    call: ModelCall,
    work: (args: Args) => Promise<unknown>,
  ): Promise<Outcome<unknown>> {
    const answer = (ask: Decision) =>
      request<Resolution | null>({ adapter: { handoff: { ask } } }) ?? undefined;
    const described = { risk: 'low' as const, is_write: false, ...this.#described(call) };
    const start = async (args: Args) => void (await work(args));
    const outcome = await runCall(this.session, described, start, { answer }).catch(lacksRole);
    this.#hear(outcome.decision);
    if (outcome.status === 'denied') this.#warnings.add(say.noHandoff(call.tool, outcome.decision));
    else if ('ok' in outcome.receipt) this.#reminder = outcome.receipt.reminder;
    return outcome;
  }

  #described(call: ModelCall) {
    return { ...this.options.describe(call), agent: this.agent };
  }

  /** Leaves a call for an approver with a role, unless the same call waits for one already. */
  async #queue(call: ModelCall, ask: Decision): Promise<Verdict> {
    const earlier = await withdrawRepeat(this.session, call, this.#described(call));
    if (earlier) return refusal(earlier, say.stillQueued(earlier));
    this.#keep(call, ask);
    return refusal(ask, say.queued(ask));
  }

  #keep({ tool, context }: ModelCall, { request = '' }: Decision): void {
    const { facts, ...options } = this.options.of(tool);
    // Facts that were given as a value will be as old as the stored ones.
    const lookUp = typeof facts === 'function' ? facts : undefined;
    keep(this.session, request, { options: { ...options, facts: lookUp }, context });
  }

  #verdict(call: Admitted, decision: Decision): Verdict {
    this.#hear(decision);
    if (decision.decision === 'allow') return this.#admit(call, decision.args);
    return refusal(decision, decision.result ?? say.notRun(decision.reason));
  }

  #admit(call: Admitted, edited?: Args): Verdict {
    this.#admitted.set(call.id, call);
    return { action: 'run', args: edited };
  }

  #hear(decision: Decision): void {
    if (decision.warning) this.#warnings.add(decision.warning);
    if (decision.decision === 'stop') this.#stop ??= decision;
  }

  #noted<Given extends Ruling>(call: ModelCall, ruling: Given): Given {
    if (ruling.action === 'pause') this.#note(call, statusOf(ruling.ask));
    else this.#note(call, ruling.action === 'refuse' ? ruling.status : undefined);
    return ruling;
  }

  /** A sub-agent's calls are in no chat, and their ids may be the same as the root's. */
  #note({ id }: ModelCall, status?: CallStatus): void {
    if (!this.agent) noteStatus(this.session, id, status);
  }

  /** The events that end the calls which were let through, and which the framework then did not start. */
  #takeDropped(answered: Set<string>, fromUser: boolean): Event[] {
    const { agent } = this;
    const events: Event[] = [];
    for (const [id, { claimed }] of this.#admitted) {
      if (!fromUser && !answered.has(id)) continue;
      this.#admitted.delete(id);
      // Cancelling a call that is claimed would give nothing back.
      if (claimed) events.push({ event: 'give_back', agent, id });
      else events.push({ event: 'result', agent, id, cancelled: true });
    }
    return events;
  }
}

function refusal(decision: Decision, text: string): Refusal {
  return { action: 'refuse', text, status: statusOf(decision) };
}

/** One that the adapter makes, with no decision of the gate's. */
function ownRefusal(code: Code, text: string): Refusal {
  return refusal({ decision: 'deny', code, reason: text }, text);
}

/** An approver without the role that a sub-agent's call needs has not approved it. */
export function lacksRole(error: unknown): Outcome<never> {
  if (!(error instanceof ToolgateError) || error.code !== 'role_required') throw error;
  const reason = messageOf(error);
  const result = say.notRun(LACKS_ROLE);
  return { status: 'denied', decision: { decision: 'deny', code: 'refused', reason, result } };
}
