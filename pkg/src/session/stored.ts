import type { Compiled } from '../compiled.js';
import { Driver, type Progress, type Reply } from '../driver.js';
import { failure, fault, messageOf, ToolgateError } from '../errors.js';
import type {
  Context,
  CounterStatus,
  Event,
  Failure,
  FullExplanation,
  Grant,
  News,
  Pending,
  Receipt,
  Status,
  WantedRecords,
} from '../generated/protocol.js';
import { FLEET_RECORD } from '../generated/protocol.js';
import { encode } from '../json.js';
import { Queue } from '../queue.js';
import { partsOf } from '../store/records.js';
import type { SessionRecord, Store } from '../store/store.js';
import { randomId } from '../system.js';
import { BaseSession } from './base.js';
import { startOf } from './context.js';
import { tell } from './listeners.js';
import { observeAnswer, observeStart } from './telemetry.js';
import { transact } from './transaction.js';
import type { AnswerTo, CallToExplain, HostOptions, SessionOptions } from './types.js';
import { answerToFault, explainingText, handling, peek, reportNoticeIn } from './wire.js';

/** A server resumes a session for each message, and would fill its log with the same line. */
const printedWarnings = new Set<string>();

/**
 * A session whose state is in a store, where any process can carry it on. Each event is one atomic
 * step, so nothing is locked between events, and there is nothing to close.
 */
export class StoredSession extends BaseSession {
  /** Its name in the store. */
  readonly id: string;
  readonly #policy: Compiled;
  readonly #store: Store;
  readonly #queue = new Queue();
  /** It goes on under the policy that it last ran under, and `#policy` only stands in. */
  #keepsPolicy = false;
  #resumed = false;
  #warning?: string;

  private constructor(id: string, policy: Compiled, store: Store, host: HostOptions) {
    super(host);
    this.id = id;
    this.#policy = policy;
    this.#store = store;
  }

  /** @internal */
  static async begin(policy: Compiled, store: Store, options: SessionOptions = {}) {
    const { id = randomId() } = options;
    const session = new StoredSession(id, policy, store, options);
    session.#takeUp(await session.perform(startOf({ ...options, id }, policy.files)));
    return session;
  }

  /** @internal */
  static resume(policy: Compiled, store: Store, id: string, options: HostOptions = {}) {
    return new StoredSession(id, policy, store, options).join();
  }

  /** @internal */
  static underItsOwnPolicy(standIn: Compiled, store: Store, id: string, options: HostOptions) {
    const session = new StoredSession(id, standIn, store, options);
    session.#keepsPolicy = true;
    return session;
  }

  /** @internal */
  static usageFor(policy: Compiled, store: Store, context: Context): Promise<CounterStatus[]> {
    const session = new StoredSession('', policy, store, {});
    const start = encode({ event: 'start', ...context }, 'bad_event');
    return session.perform(`"task":"usage","at":${session.now()},"event":${start}`);
  }

  /**
   * Makes sure that the store has it, and that it can go on.
   * @internal
   */
  async join(): Promise<this> {
    this.#takeUp(await this.perform('"task":"join"'));
    return this;
  }

  #takeUp({ resumed, warning }: Receipt): void {
    this.#resumed = resumed === true;
    this.#warning = warning;
    if (warning && !printedWarnings.has(warning)) {
      printedWarnings.add(warning);
      console.warn(`toolgate, session ${JSON.stringify(this.id)}: ${warning}`);
    }
  }

  /** Set if it may not be under the policy that you expect: it last ran under another, or had one put in its place. */
  get warning(): string | undefined {
    return this.#warning;
  }

  /** Whether the store knew this id. If so, the session has the context that it began with. */
  get resumed(): boolean {
    return this.#resumed;
  }

  /** Handles an event as it is given, but for the time of a store that keeps its own. */
  async handle<E extends Event>(event: E): Promise<AnswerTo<E> | Failure> {
    let text: string;
    try {
      text = encode(event, 'bad_event');
    } catch (error) {
      return failure(error);
    }
    return JSON.parse(await this.handleJson(text));
  }

  /** The same for JSON text. */
  async handleJson(event: string): Promise<string> {
    let answer: string;
    try {
      answer = (await this.drive(handling(event))) as string;
    } catch (error) {
      return answerToFault(peek(event).event, error);
    }
    reportNoticeIn(this.host, event, answer);
    return answer;
  }

  /** @internal */
  drive(fields: string, output?: string): Promise<Progress> {
    const driving = this.#inTurn(() => {
      const home = `"policy":${this.#policy.id},"keeps_policy":${this.#keepsPolicy},`;
      return this.#useStore(Driver.start(home + this.hostFields + fields, output));
    });
    return observeStart(this, fields, driving);
  }

  /** @internal */
  resume(driver: Driver, reply: Reply): Promise<Progress> {
    const driving = this.#inTurn(() => this.#useStore(driver.resume(reply)));
    return observeAnswer(this, driver, driving);
  }

  async explain(call: CallToExplain): Promise<FullExplanation> {
    return this.perform(this.explaining(call));
  }

  async explainJson(event: string): Promise<FullExplanation> {
    return this.perform(explainingText(event));
  }

  /** @internal */
  async readsFacts(event: Event): Promise<boolean> {
    return this.perform(`"task":"reads_facts","event":${encode(event, 'bad_event')}`);
  }

  /** Its requests, grants, marks and budgets as of `at`, else the store's time, else its latest event. */
  async status(at?: number): Promise<Status> {
    return this.perform(`"task":"status","at":${encode(at ?? null, 'bad_argument')}`);
  }

  async pending(at?: number): Promise<Pending[]> {
    return (await this.status(at)).pending;
  }

  /** The remembered approvals. */
  async grants(at?: number): Promise<Grant[]> {
    return (await this.status(at)).grants;
  }

  /** Its whole state, for `policy.restore`. */
  async snapshot(): Promise<string> {
    return (await this.#inTurn(() => this.#record())).snapshot;
  }

  /** @internal */
  override exclusive<T>(work: () => Promise<T>): Promise<T> {
    return this.#store.exclusive ? this.#store.exclusive(work) : work();
  }

  async #useStore(first: Progress): Promise<Progress> {
    let progress = first;
    while (typeof progress !== 'string') {
      const driver = progress;
      try {
        if ('open' in driver.step) progress = await transact(this.#store, this.id, driver);
        else if ('read' in driver.step) progress = await this.#readFor(driver);
        else if ('records' in driver.step)
          progress = await this.#readRecordsFor(driver, driver.step.records);
        else if ('tell' in driver.step) progress = this.#tellFor(driver, driver.step.tell);
        else break;
      } catch (error) {
        driver.leave();
        throw error;
      }
    }
    return progress;
  }

  async #readFor(driver: Driver): Promise<Progress> {
    const { snapshot, now } = await this.#record();
    const parts = partsOf(this.#store);
    const [fleet] = (await parts?.records([FLEET_RECORD])) ?? [];
    return driver.resume({ snapshot, now, in_parts: Boolean(parts), fleet: fleet ?? undefined });
  }

  async #readRecordsFor(driver: Driver, { names }: WantedRecords): Promise<Progress> {
    const parts = partsOf(this.#store);
    return driver.resume({ in_parts: Boolean(parts), records: await parts?.records(names) });
  }

  #tellFor(driver: Driver, news: News[]): Progress {
    tell(this.host, news);
    return driver.resume();
  }

  async #record(): Promise<SessionRecord> {
    const stored = await this.#store.session(this.id);
    if (!stored) throw fault('store', `The store has no session \`${this.id}\`.`);
    return stored;
  }

  /** Keeps this process's events in the order that they were sent, and to one connection at a time. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#queue.add(work).catch((error) => {
      if (error instanceof ToolgateError) throw error;
      throw fault('store', `The store failed: ${messageOf(error)}.`, error);
    });
  }
}
