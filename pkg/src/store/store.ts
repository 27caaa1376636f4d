import type { Commit } from '../generated/protocol.js';
import type { StoreInParts } from './parts.js';
import type { FoundLine, Labels, LogQuery, PendingFilter, StoredPending } from './queries.js';

/**
 * Decides one event: from a session's snapshot (none if it is new) to what must be stored (none if
 * nothing changed). A store that keeps its own time passes `now`, which replaces the event's.
 */
export type Step = (snapshot: string | undefined, now?: number) => Commit | undefined;

/** A session as a store holds it. */
export interface SessionRecord {
  snapshot: string;
  labels: Record<string, unknown>;
  /** How many lines its log has. */
  seq: number;
  /** The hash of the last of them. A copy of the log that ends otherwise has lost its tail. */
  head: string;
  /** When it last changed, in milliseconds. */
  updated_at: number;
  /** The store's own time, if it keeps one. */
  now?: number;
}

/** Where sessions are kept. A store holds texts, and needs to understand none of them. */
export interface Store {
  /**
   * Reads a session, runs `step`, and stores all that it returns or nothing, with no other change
   * of that session in between. It resolves once that is durable, and rejects if `step` throws.
   */
  transact(id: string, step: Step): Promise<void>;
  /** One session as it was last committed. */
  session(id: string): Promise<SessionRecord | undefined>;
  /** The ids of all sessions, the most recently active first. */
  sessions(): Promise<string[]>;
  /** The lines of a session's audit log, in order. */
  log(id: string): Promise<string[]>;
  /** The requests that have not expired, across sessions, oldest first. */
  pending(filter?: PendingFilter): Promise<StoredPending[]>;
  /** Deletes the sessions that have been idle this many milliseconds, logs and all, and counts them. */
  prune(idle: number): Promise<number>;
  /** Finds lines in the logs of all sessions, newest first. */
  search?(query?: LogQuery): Promise<FoundLine[]>;
  /** Deletes the sessions that have each of these labels, logs and all, and counts them. It takes at least one. */
  delete?(labels: Labels): Promise<number>;
  /**
   * Runs `work` while no other process runs any, and gives its result or its error. `work` uses the
   * store. Queued calls whose facts are looked up take turns across processes only with this.
   */
  exclusive?<T>(work: () => Promise<T>): Promise<T>;
  /**
   * What takes the place of `transact`, if the store can keep each pending request apart. It is given the
   * `transact` that would be called otherwise: one that wraps the store's own has to see every event.
   * @internal
   */
  inParts?(transact: Store['transact']): StoreInParts | undefined;
}
