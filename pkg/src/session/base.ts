import { diskSystem } from '../disk.js';
import type { Driver, Progress, Reply } from '../driver.js';
import { fault, orThrow } from '../errors.js';
import type {
  CounterStatus,
  Decision,
  Event,
  FullExplanation,
  Pending,
  RequestOutcome,
  Status,
} from '../generated/protocol.js';
import { encode } from '../json.js';
import { textOfOutput } from '../output.js';
import type { Policy } from '../policy.js';
import { split } from './context.js';
import { finishCall } from './finish.js';
import { listensField } from './listeners.js';
import { outputOf, runCall } from './run.js';
import type {
  AnswerTo,
  CallOptions,
  CallToExplain,
  HostOptions,
  Outcome,
  ToolCall,
} from './types.js';
import { answerToFault, reportNotice } from './wire.js';

/** What every session offers, wherever its state is kept. */
export abstract class BaseSession {
  /** @internal */
  readonly host: HostOptions;
  /**
   * The fields of a `drive` that offer this machine's disk and ask for news, each with a comma after it.
   * @internal
   */
  protected readonly hostFields: string;

  /** @internal */
  constructor(options: HostOptions) {
    this.host = split(options).host;
    const disk = options.localFiles === false ? undefined : diskSystem();
    this.hostFields = (disk ? `"disk":"${disk}",` : '') + listensField(options);
  }

  /**
   * Starts a driver for this session, and takes its steps until it asks, runs or is done.
   * @internal
   */
  abstract drive(fields: string, output?: string): Progress | Promise<Progress>;

  /**
   * The same, from the reply to an `ask` or a `run`.
   * @internal
   */
  abstract resume(driver: Driver, reply: Reply): Progress | Promise<Progress>;

  /** How a call would be decided now, stage by stage. It changes nothing. */
  abstract explain(call: CallToExplain): FullExplanation | Promise<FullExplanation>;

  /** The same for the JSON text of a `call` event, whose integers may be too large for a number. */
  abstract explainJson(event: string): FullExplanation | Promise<FullExplanation>;

  /**
   * Whether the verdict on a `call` event may turn on its facts.
   * @internal
   */
  abstract readsFacts(event: Event): boolean | Promise<boolean>;

  /** Its requests, grants, marks and budgets. */
  abstract status(): Status | Promise<Status>;

  /** The requests that wait for an approver, oldest first. */
  abstract pending(): Pending[] | Promise<Pending[]>;

  /** How its policy's limits and budgets stand. One that the session cannot count is left out. */
  async usage(): Promise<CounterStatus[]> {
    return this.perform(`"task":"usage","at":${this.now()}`);
  }

  /** What has become of its latest 32 requests that have ended, oldest first. Each `message` is for the model. */
  outcomes(): Promise<RequestOutcome[]> {
    return this.perform('"task":"outcomes"');
  }

  /**
   * Drives a task that neither asks nor runs, and throws its every fault.
   * @internal
   */
  async perform<Reply>(fields: string): Promise<Reply> {
    const reply = JSON.parse((await this.drive(fields)) as string);
    return typeof reply === 'object' ? orThrow(reply) : reply;
  }

  /**
   * Runs `work` while no other process that shares this session's store runs any, if the store can.
   * @internal
   */
  exclusive<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  /** @internal */
  now(): number {
    const now = Math.floor((this.host.clock ?? Date.now)());
    if (now >= 0 && Number.isSafeInteger(now)) return now;
    throw fault('bad_event', `The clock has to give a time in milliseconds, not ${now}.`);
  }

  /**
   * Handles an event with what this host knows filled in: the time, the links and globs among a
   * call's paths, and a digest in place of a result's output. An output may hold anything. One that
   * cannot be read counts as different from every other.
   *
   * @throws {ToolgateError} for a bad event.
   */
  send<E extends Event>(event: E): Promise<AnswerTo<E>> {
    return this.sendAfter([], event);
  }

  /**
   * The same, after events whose answers are only logged. In a store that can, all are one transaction.
   * @internal
   */
  async sendAfter<E extends Event>(before: Event[], event: E): Promise<AnswerTo<E>> {
    const [sendable, output] = prepare(event);
    const fields = `${beforeField(before)}"at":${this.now()},"event":${encode(sendable, 'bad_event')}`;
    let text: Progress;
    try {
      const progress = this.drive(fields, output);
      text = typeof progress === 'string' ? progress : await progress;
    } catch (error) {
      text = answerToFault(event.event, error);
    }
    const answer = orThrow<AnswerTo<E>>(JSON.parse(text as string));
    reportNotice(this.host, event.agent, answer as Decision);
    return answer;
  }

  /**
   * Takes one call through the gate: decides, asks the approver, claims it, runs `tool` with the
   * arguments that were approved, and reports the result. Neither a denial nor the tool's own
   * error is thrown.
   */
  run<Args extends object, Output>(
    call: ToolCall<Args>,
    tool: (args: Args) => Output,
  ): Promise<Outcome<Awaited<Output>>> {
    return runCall(this, call, tool);
  }

  /**
   * Runs a call that was approved and has not run, as a store lists it after a crash. It is judged
   * once more, and runs only on that approval, so of several workers that try at once one runs it.
   *
   * @throws {ToolgateError} if the policy reads the call's facts, and `options` has no fresh ones.
   */
  finish<Args extends object, Output>(
    approved: Pending,
    tool: (args: Args) => Output,
    options: Pick<CallOptions<Args>, 'facts'> = {},
  ): Promise<Outcome<Awaited<Output>>> {
    return finishCall(this, approved, tool, options.facts);
  }

  /**
   * A function that does what `tool` does, behind the gate. Its first parameter is the call's
   * arguments. It throws a `DeniedError` when the call may not run.
   */
  wrap<Args extends object, Rest extends unknown[], Output>(
    name: string,
    tool: (args: Args, ...rest: Rest) => Output,
    options?: CallOptions<Args>,
  ): (args: Args, ...rest: Rest) => Promise<Awaited<Output>> {
    return async (args, ...rest): Promise<Awaited<Output>> => {
      const call = { ...options, tool: name, args };
      return outputOf(await this.run(call, (approved) => tool(approved, ...rest)));
    };
  }

  /** @internal */
  protected explaining(call: CallToExplain): string {
    const event: Event = { event: 'call', id: 'explain', ...call };
    return `"task":"explain","event":${encode(event, 'bad_event')}`;
  }

  /** Runs under another policy from now on, keeping counts and pending requests. */
  async replacePolicy(policy: Policy): Promise<void> {
    await this.send({ event: 'policy', source: policy.compiled.source });
  }
}

/** The field of a `drive` for these events, with a comma after it. None of them may have an output. */
function beforeField(events: Event[]): string {
  if (!events.length) return '';
  const sendable = events.map((event) => prepare(event)[0]);
  return `"before":${encode(sendable, 'bad_event')},`;
}

/** An event as the module can read it, and apart from it the text of a result's output. */
function prepare(event: Event): [Event, string?] {
  if (event.event === 'result' && event.output !== undefined) {
    return [{ ...event, output: undefined }, textOfOutput(event.output)];
  }
  if (event.event === 'response' && typeof event.text === 'string') {
    // A reply that was cut off can end in half a character, and its usage still has to count.
    return [{ ...event, text: event.text.toWellFormed() }];
  }
  return [event];
}
