import { reportOf } from '../digest.js';
import { orThrow } from '../errors.js';
import type { Answer, Event, Explanation, Failure, Pending } from '../generated/protocol.js';
import type { Policy } from '../policy.js';
import { outputOf, runCall } from './run.js';
import type {
  AnswerTo,
  CallOptions,
  CallToExplain,
  HostOptions,
  Outcome,
  ToolCall,
} from './types.js';

/** What every session offers, wherever its state is kept. */
export abstract class BaseSession {
  /** @internal */
  readonly host: HostOptions;

  /** @internal */
  constructor({ approver, onNotice, clock, localFiles }: HostOptions) {
    this.host = { approver, onNotice, clock, localFiles };
  }

  /**
   * Handles an event, after looking up the paths that it names.
   * @internal
   */
  protected abstract submit(event: Event): Answer | Failure | Promise<Answer | Failure>;

  /** How a call would be decided now, stage by stage. It changes nothing. */
  abstract explain(call: CallToExplain): Explanation | Promise<Explanation>;

  /**
   * Whether the verdict on a `call` event may turn on its facts.
   * @internal
   */
  abstract readsFacts(event: Event): boolean | Promise<boolean>;

  /** The requests that wait for an approver, oldest first. */
  abstract pending(): Pending[] | Promise<Pending[]>;

  /**
   * Runs `work` while no other process that shares this session's store runs any, if the store can.
   * @internal
   */
  exclusive<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  /** @internal */
  now(): number {
    return Math.floor((this.host.clock ?? Date.now)());
  }

  /**
   * Handles an event with what this host knows filled in: the time, the links and globs among a
   * call's paths, and a digest in place of an output that is large or is no JSON.
   *
   * @throws {ToolgateError} for a bad event.
   */
  async send<E extends Event>(event: E): Promise<AnswerTo<E>> {
    const filled: Event = { ...event, at: event.at ?? this.now() };
    if (filled.event === 'result' && filled.output !== undefined) {
      Object.assign(filled, { output: undefined }, reportOf(filled.output));
    } else if (filled.event === 'response' && typeof filled.text === 'string') {
      // A reply that was cut off can end in half a character, and its usage still has to count.
      filled.text = filled.text.toWellFormed();
    }
    return orThrow(await this.submit(filled)) as AnswerTo<E>;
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

  /** Runs under another policy from now on, keeping counts and pending requests. */
  async replacePolicy(policy: Policy): Promise<void> {
    await this.send({ event: 'policy', source: policy.compiled.source });
  }
}
