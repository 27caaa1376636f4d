import type { Compiled } from '../compiled.js';
import { failure, fault, orThrow } from '../errors.js';
import type {
  Answer,
  Event,
  Explanation,
  Failure,
  Grant,
  Pending,
  Status,
} from '../generated/protocol.js';
import { encode } from '../json.js';
import { explain, namesPaths, withLinks } from '../lookup.js';
import { type Handle, request } from '../module.js';
import { randomId } from '../system.js';
import { AuditLog } from './audit-log.js';
import { BaseSession } from './base.js';
import { startOf } from './context.js';
import type { AnswerTo, CallToExplain, HostOptions, LogOptions, SessionOptions } from './types.js';
import { answerToFault, bounded, peek, reportNotice } from './wire.js';

/** One agent and its sub-agents, kept in this process. */
export class Session extends BaseSession {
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
      orThrow(session.handle(startOf(options, [...policy.files, ...(log?.files ?? [])])));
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
    session.#handle.name(session.status().id);
    return session;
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
      const text = bounded(event);
      answer = this.#log ? this.#log.record(this.#handle, text) : this.#handle.send(text);
    } catch (error) {
      return answerToFault(event, error);
    }
    if (answer.startsWith('{"ok"') && event.includes('"start"')) {
      const start = peek(event);
      if (start.event === 'start') this.#handle.name(start.id);
    }
    reportNotice(this.host, event, answer);
    return answer;
  }

  /** @internal */
  protected submit(event: Event): Answer | Failure {
    try {
      return this.handle(namesPaths(event, this.host) ? withLinks(this.#handle.id, event) : event);
    } catch (error) {
      return JSON.parse(answerToFault(JSON.stringify({ event: event.event }), error));
    }
  }

  explain(call: CallToExplain): Explanation {
    return explain(this.#handle.id, call, this.host);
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
