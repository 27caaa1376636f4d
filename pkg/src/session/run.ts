// The two steps of a call that the driver leaves to others: asking the approver, and running the tool.

import type { Driver, Progress, Reply } from '../driver.js';
import { DeniedError, failure, messageOf, NothingDoneError, orThrow } from '../errors.js';
import type { Call, Decision, Event, Failure, Question, Receipt } from '../generated/protocol.js';
import { encode } from '../json.js';
import { textOfOutput } from '../output.js';
import { randomId } from '../system.js';
import { consult, NOBODY } from './approver.js';
import type { BaseSession } from './base.js';
import { observeTool } from './telemetry.js';
import { turnsOf } from './turns.js';
import type { CallOptions, Outcome, Resolution, ToolCall } from './types.js';
import { answerToFault, reportNotice } from './wire.js';

/** Where an adapter has a say in a call. */
export interface Hooks {
  /** The call takes its turn even if it needs no approval, since a model started it with others. */
  alwaysTakesTurn?: boolean;
  /** The call came back from a pause, and so may run only on its approval. */
  needsItsApproval?: boolean;
  /** May answer an ask in the approver's place. */
  answer?(ask: Decision): Resolution | undefined;
  /** Gives what the tool's schema makes of an approver's edit, or throws. */
  parseEdit?(args: Record<string, unknown>): Promise<Record<string, unknown>>;
  /** Ends the wait for an approver, as the request's expiry does. */
  signal?: AbortSignal;
}

/** The same for a call that another program runs. */
export interface AdmissionHooks extends Hooks {
  /** Whether this ask's request is left to wait in the session, and put to nobody now. */
  leavesPending?(ask: Decision): boolean;
}

/** How far a call has come. */
type Stage<Output> = Outcome<Output> | Asking | Left;
type Asking = { status: 'asking'; driver: Driver; question: Question };
/** The driver has gone, and the session keeps the call open. */
type Left = { status: 'left'; decision: Decision };

/** How a call ended, in the fields of its `result`, or with the event that takes the place of that. */
type Ending = { failed: true } | { cancelled: true } | { output: unknown } | { event: 'give_back' };

/** What the host knows, at this moment, about a call with these arguments. */
export async function factsNow<Args>(
  facts: CallOptions<Args>['facts'],
  args: Args,
): Promise<Call['facts']> {
  return typeof facts === 'function' ? facts(args) : facts;
}

export async function runCall<Args extends object, Output>(
  session: BaseSession,
  call: ToolCall<Args>,
  tool: (args: Args) => Output,
  hooks: Hooks = {},
): Promise<Outcome<Awaited<Output>>> {
  return (await new CallRun(session, call, tool, hooks).finish()) as Outcome<Awaited<Output>>;
}

/** Decides, asks and claims. After an allow, the host has the call run and sends its `result`. */
export async function admitCall<Args extends object>(
  session: BaseSession,
  call: ToolCall<Args>,
  hooks: AdmissionHooks,
): Promise<Decision> {
  return (await new CallRun(session, call, undefined, hooks).finish()).decision;
}

/** A call's output. Its denial or its own error is thrown. */
export function outputOf<Output>(outcome: Outcome<Output>): Output {
  if (outcome.status === 'denied') throw new DeniedError(outcome.decision);
  if (outcome.status === 'failed') throw outcome.error;
  return outcome.output;
}

class CallRun<Args extends object, Output> {
  readonly #session: BaseSession;
  readonly #tool?: (args: Args) => Output;
  readonly #hooks: AdmissionHooks;
  readonly #agent?: string;
  readonly #facts: CallOptions<Args>['facts'];
  /** With the latest edit, and the latest facts. */
  #call: Call;

  constructor(
    session: BaseSession,
    { id = randomId(), agent, args, facts, ...fields }: ToolCall<Args>,
    tool: ((args: Args) => Output) | undefined,
    hooks: AdmissionHooks,
  ) {
    this.#session = session;
    this.#tool = tool;
    this.#hooks = hooks;
    this.#agent = agent;
    this.#facts = facts;
    this.#call = { ...fields, id, args: args as Call['args'] };
  }

  async finish(): Promise<Outcome<Awaited<Output>> | Left> {
    const begin = () => this.#begin();
    let stage = await (this.#hooks.alwaysTakesTurn ? this.#inTurn(begin) : begin());
    while (stage.status === 'asking') {
      // No turn is held while a person thinks.
      const { driver, question } = stage;
      const answer = await this.#cancelIfFails(driver, () => this.#answer(question));
      const goOn = () =>
        driver.isLost ? this.#goOnAfterTrap(question, answer) : this.#goOn(driver, answer);
      stage = await (answer?.approve ? this.#inTurn(goOn) : goOn());
    }
    return stage;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (typeof this.#facts !== 'function') return work();
    return turnsOf(this.#session, this.#call.tool).add(work);
  }

  async #begin(): Promise<Stage<Awaited<Output>>> {
    const facts = this.#facts;
    this.#call.facts = typeof facts === 'function' ? await facts(this.#call.args as Args) : facts;
    const task = this.#hooks.needsItsApproval ? 'run_if_approved' : 'run';
    const event = encode({ event: 'call', ...this.#call, agent: this.#agent }, 'bad_event');
    const fields = `"task":"${task}","at":${this.#session.now()},"event":${event}`;
    return this.#follow(() => this.#session.drive(fields));
  }

  /** There is no answer if the approver gave none in time. */
  async #answer({ ask, at, wait }: Question): Promise<Resolution | undefined> {
    const { approver } = this.#session.host;
    const agent = this.#agent ?? 'root';
    const pending = { request: ask.request ?? '', agent, at, call: { ...this.#call }, ask };
    const answer =
      this.#hooks.answer?.(ask) ??
      (approver ? await consult(approver, pending, wait, this.#hooks.signal) : NOBODY);
    return answer?.approve ? withParsedEdit(answer, this.#hooks) : answer;
  }

  async #goOn(driver: Driver, answer?: Resolution): Promise<Stage<Awaited<Output>>> {
    const reply = await this.#cancelIfFails(driver, () => this.#replyWith(answer));
    return this.#follow(() => this.#session.resume(driver, reply));
  }

  /** A trap takes the driver, but not a stored session. The answer goes by itself, and a new driver finds it. */
  async #goOnAfterTrap({ ask }: Question, answer?: Resolution): Promise<Stage<Awaited<Output>>> {
    const addressed = { id: this.#call.id, agent: this.#agent, request: ask.request };
    this.#hear(
      await this.#session.send({ approve: false, ...answer, ...addressed, event: 'resolve' }),
    );
    return this.#begin();
  }

  async #replyWith(answer?: Resolution): Promise<Reply> {
    const textOf = (fields: Resolution) => this.#textOf({ ...fields, event: 'resolve' });
    if (!answer) return { event: textOf({ approve: false }), timed_out: true };
    if (!answer.approve) return { event: textOf(answer) };
    // The world has moved on while the approver thought, and an edit is another call.
    const facts = await factsNow(this.#facts, (answer.args ?? this.#call.args) as Args);
    // The tool will get the caller's own object, which may have been changed meanwhile.
    const args = JSON.parse(encode(this.#call.args ?? {}, 'bad_event'));
    if (this.#facts === undefined) return { event: textOf(answer), args };
    this.#call.facts = facts;
    return { event: textOf({ ...answer, facts }), args, fresh_facts: true };
  }

  async #follow(advance: () => Progress | Promise<Progress>): Promise<Stage<Awaited<Output>>> {
    let progress: Progress;
    try {
      progress = await advance();
    } catch (error) {
      progress = answerToFault('call', error);
    }
    if (typeof progress === 'string') {
      return { status: 'denied', decision: this.#hear(orThrow<Decision>(JSON.parse(progress))) };
    }
    const { step } = progress;
    if ('run' in step) return this.#run(progress, this.#hear(step.run));
    const { ask: question } = step as { ask: Question };
    this.#hear(question.ask);
    if (this.#hooks.leavesPending?.(question.ask)) return leave(progress, question.ask);
    return { status: 'asking', driver: progress, question };
  }

  #hear(decision: Decision): Decision {
    this.#call.args = decision.args ?? this.#call.args;
    reportNotice(this.#session.host, this.#agent, decision);
    return decision;
  }

  async #run(driver: Driver, decision: Decision): Promise<Stage<Awaited<Output>>> {
    const tool = this.#tool;
    if (!tool) return leave(driver, decision);
    let output: Awaited<Output>;
    try {
      const work = () => tool(this.#call.args as Args);
      output = await observeTool(this.#session, this.#call, this.#agent, decision, work);
    } catch (error) {
      const didNothing = error instanceof NothingDoneError;
      const receipt = await this.#settle(
        driver,
        didNothing ? { event: 'give_back' } : { failed: true },
      );
      return { status: 'failed', decision, error, receipt };
    }
    const receipt = await this.#settle(driver, { output: output ?? null });
    return { status: 'done', decision, output, receipt };
  }

  async #settle(driver: Driver, ending: Ending): Promise<Receipt | Failure> {
    const result = { event: 'result', id: this.#call.id, ...ending } as const;
    try {
      // A trap takes the driver, but not a stored session.
      if (driver.isLost) return await this.#session.send({ ...result, agent: this.#agent });
      const event = this.#textOf('output' in result ? { ...result, output: undefined } : result);
      const output = 'output' in ending ? textOfOutput(ending.output) : undefined;
      return JSON.parse((await this.#session.resume(driver, { event, output })) as string);
    } catch (error) {
      return failure(error);
    }
  }

  async #cancelIfFails<T>(driver: Driver, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      await this.#settle(driver, { cancelled: true });
      throw error;
    }
  }

  #textOf(event: Event): string {
    return encode({ ...event, at: this.#session.now() }, 'bad_event');
  }
}

function leave(driver: Driver, decision: Decision): Left {
  driver.leave();
  return { status: 'left', decision };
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
