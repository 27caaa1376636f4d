import type { Compiled } from '../compiled.js';
import { Driver, type Progress, type Reply } from '../driver.js';
import { failure, fault, orThrow } from '../errors.js';
import type {
  Event,
  Failure,
  FullExplanation,
  Grant,
  News,
  Pending,
  Status,
} from '../generated/protocol.js';
import { encode } from '../json.js';
import { type Handle, request } from '../module.js';
import { randomId } from '../system.js';
import { AuditLog } from './audit-log.js';
import { BaseSession } from './base.js';
import { startOf } from './context.js';
import { listensField, tell } from './listeners.js';
import type { AnswerTo, CallToExplain, HostOptions, LogOptions, SessionOptions } from './types.js';
import { answerToFault, bounded, explainingText, handling, peek, reportNoticeIn } from './wire.js';

/** One agent and its sub-agents, kept in this process. */
export class Session extends BaseSession {
  /** @internal */
  id?: string;
  readonly #handle: Handle;
  readonly #log?: AuditLog;

  private constructor(handle: Handle, host: HostOptions, log?: AuditLog) {
    super(host);
    this.#handle = handle;
    this.#log = log;
  }

  /** @internal */
  static begin(policy: Compiled, given?: SessionOptions & LogOptions): Session {
    const { log: sink, ...options } = given ?? {};
    const log = sink === undefined ? undefined : new AuditLog(sink);
    const session = new Session(policy.open(), options, log);
    if (!given && !policy.files.length) return session;
    // Sessions may share a log, where their ids keep their chains apart.
    if (log) options.id ??= randomId();
    try {
      const start = startOf(options, [...policy.files, ...(log?.files ?? [])]);
      orThrow(JSON.parse(session.drive(start) as string));
      session.#name(options.id);
    } catch (error) {
      session.close();
      throw error;
    }
    return session;
  }

  /** @internal */
  static restore(policy: Compiled, snapshot: string, options: HostOptions & LogOptions = {}) {
    if (typeof snapshot !== 'string') throw fault('bad_snapshot', 'A snapshot is a string.');
    const log = options.log === undefined ? undefined : new AuditLog(options.log);
    const session = new Session(policy.open(snapshot), options, log);
    session.#name(session.status().id);
    return session;
  }

  #name(id: string | undefined): void {
    this.id = id;
    this.#handle.name(id);
  }

  /** Whether a trap of the module took this session. A lost session denies everything. */
  get lost(): boolean {
    return this.#handle.lost;
  }

  /** Handles an event exactly as it is given. A bad one is answered with `{ error }`. */
  handle<E extends Event>(event: E): AnswerTo<E> | Failure {
    let text: string;
    try {
      text = encode(event, 'bad_event');
    } catch (error) {
      return failure(error);
    }
    return JSON.parse(this.handleJson(text));
  }

  /** The same for JSON text. The answer is the module's own, byte for byte. */
  handleJson(event: string): string {
    let answer: string;
    try {
      answer =
        this.#log || listensField(this.host)
          ? (this.drive(handling(event)) as string)
          : this.#handle.send(bounded(event));
    } catch (error) {
      return answerToFault(peek(event).event, error);
    }
    if (answer.startsWith('{"ok"') && event.includes('"start"')) {
      const start = peek(event);
      if (start.event === 'start') this.#name(start.id);
    }
    reportNoticeIn(this.host, event, answer);
    return answer;
  }

  /** @internal */
  drive(fields: string, output?: string): Progress {
    const home = `"session":${this.#handle.id},${this.#log ? '"logs":true,' : ''}`;
    this.#log?.flush();
    return this.#logAndTell(Driver.start(home + this.hostFields + fields, output));
  }

  /** @internal */
  resume(driver: Driver, reply: Reply): Progress {
    try {
      this.#handle.check();
      this.#log?.flush();
      return this.#logAndTell(driver.resume(reply));
    } catch (error) {
      driver.leave();
      throw error;
    }
  }

  /** Listeners hear last, since they may use the session themselves. */
  #logAndTell(first: Progress): Progress {
    const news: News[] = [];
    let progress = first;
    while (typeof progress !== 'string') {
      if ('log' in progress.step) this.#append(progress, progress.step.log);
      else if ('tell' in progress.step) news.push(...progress.step.tell);
      else break;
      progress = progress.resume();
    }
    tell(this.host, news);
    return progress;
  }

  #append(driver: Driver, line: string): void {
    try {
      this.#log?.append(line);
    } catch (error) {
      driver.leave();
      throw error;
    }
  }

  explain(call: CallToExplain): FullExplanation {
    return orThrow(JSON.parse(this.drive(this.explaining(call)) as string));
  }

  explainJson(event: string): FullExplanation {
    return orThrow(JSON.parse(this.drive(explainingText(event)) as string));
  }

  /** @internal */
  readsFacts(event: Event): boolean {
    return request({ reads_facts: { session: this.#handle.id, event } });
  }

  /** Its requests, grants, marks and budgets as of `at`, or else of its latest event. */
  status(at?: number): Status {
    return request({ status: { session: this.#handle.id, at: at ?? null } });
  }

  pending(at?: number): Pending[] {
    return this.status(at).pending;
  }

  /** The remembered approvals. */
  grants(at?: number): Grant[] {
    return this.status(at).grants;
  }

  /** Its whole state, for `policy.restore`. No tool's output is in it. */
  snapshot(): string {
    return request({ snapshot: { session: this.#handle.id } });
  }

  /** Frees the session now, rather than when it is collected. */
  close(): void {
    this.#handle.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
