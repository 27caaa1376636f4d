import type { SessionDecision } from '../decision.js';
import type {
  Call,
  Context,
  Decision,
  DecisionNews,
  Event,
  Failure,
  Notice,
  Pending,
  Receipt,
  RequestNews,
  Resolve,
} from '../generated/protocol.js';
import type { Telemetry } from './telemetry.js';

/**
 * The answer that an event gets: a decision for `turn`, `call`, `resolve`, `expire` and `spawn`. Where `Sent` may be
 * any event, as it may for a mock of `send`, that is a flat `Decision`, which is easier to build.
 */
export type AnswerTo<E extends Event, Sent = E> = E extends {
  event: 'turn' | 'call' | 'resolve' | 'expire' | 'spawn';
}
  ? Event extends Sent
    ? Decision
    : SessionDecision
  : Receipt;

/** An approver's answer, where a plain yes or no is not enough. */
export type Resolution = Omit<Resolve, 'id' | 'request' | 'links'>;

/** Decides an ask. `signal` aborts when the request expires. */
export type Approver = (
  request: Pending,
  options: { signal: AbortSignal },
) => boolean | Resolution | PromiseLike<boolean | Resolution>;

/** Something that the explanation rule did, for the host's own log. */
export interface NoticeRecord {
  notice: Notice;
  agent: string;
  reason: string;
}

/** What this process brings to a session. None of it is in a snapshot or a store. */
export interface HostOptions {
  /** Answers the asks of `wrap` and `run`. With none, they are denied. */
  approver?: Approver;
  onNotice?: (record: NoticeRecord) => void;
  /** Hears each verdict that is given through this object. In a store, it has been committed. It is not awaited. */
  onDecision?: (news: DecisionNews) => unknown;
  /** The same, for each request that is made, is answered, expires or is withdrawn. */
  onRequest?: (news: RequestNews) => unknown;
  /** Spans and counters, from `toolgate/opentelemetry`. The listeners above hear all that they would without it. */
  telemetry?: Telemetry;
  /** The time in milliseconds. The default is `Date.now`. */
  clock?: () => number;
  /** False when the tools work on another machine's files, as in a sandbox, so that this one's say nothing. */
  localFiles?: boolean;
}

export interface LogOptions {
  /** The audit log: a file to append to, which only its owner can read, or a function to take each line. */
  log?: string | ((line: string) => void);
}

/** A session's context, and the host's part. `home`, `platform` and `case_sensitive` default to this machine's. */
export type SessionOptions = Context & HostOptions;

export type Facts = Record<string, unknown>;

/** What the host knows about a call, besides its tool and arguments. */
export interface CallOptions<Args> extends Omit<Call, 'id' | 'tool' | 'args' | 'facts' | 'claim'> {
  agent?: string;
  /**
   * For `$facts.` in conditions. A function is asked again after an approval, with any edit.
   *
   * A call whose facts are a function holds a lock from the look-up until its result, so that it is judged on
   * what earlier calls did. The lock is for one tool in one session object. `wrap` and `run` take it only for
   * a call that an approver has approved.
   */
  facts?: Facts | ((args: Args) => Facts | PromiseLike<Facts>);
}

/** A call to run. Give it the model's `id` where there is one. */
export interface ToolCall<Args> extends CallOptions<Args> {
  id?: string;
  tool: string;
  args: Args;
}

/** A call to explain. It needs no id. */
export type CallToExplain = Omit<Call, 'id' | 'claim'> & Pick<Event, 'agent' | 'at'>;

/** How a call ended. A `receipt` may hold a `reminder` for the model. */
export type Outcome<Output> = { decision: Decision } & (
  | { status: 'denied' }
  | { status: 'done'; output: Output; receipt: Receipt | Failure }
  | { status: 'failed'; error: unknown; receipt: Receipt | Failure }
);
