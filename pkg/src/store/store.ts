import { fault } from '../errors.js';
import type { Change, Commit, Pending, WantedRequests } from '../generated/protocol.js';
import { encode } from '../json.js';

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

/** A request that waits for an approver, with the session that it is in. */
export interface StoredPending extends Pending {
  session: string;
  labels: Record<string, unknown>;
}

export interface PendingFilter {
  /** Only in sessions that have each of these labels. */
  labels?: Record<string, unknown>;
  /** Only the request with this token. */
  request?: string;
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

/**
 * Locks a session, runs `step` once, and stores all that it returns or nothing.
 * @internal
 */
export type StoreInParts = (
  id: string,
  step: (session: LockedSession) => Promise<Change | undefined>,
) => Promise<void>;

/** @internal */
export interface LockedSession {
  /** Its snapshot less its pending requests, unless the store has no such session. */
  head?: string;
  now?: number;
  /** The `state` and the `body` of some of its rows. */
  readRequests(wanted: WantedRequests): Promise<[string, string][]>;
}

/** Pruning deletes, so an argument that makes no sense must not come to mean "everything". */
export function checkIdle(idle: number): number {
  if (Number.isFinite(idle) && idle >= 0) return Math.ceil(idle);
  throw fault('bad_argument', `The idle time must be a number of milliseconds, not ${idle}.`);
}

/** A value that is undefined by mistake must not widen a search to other people's requests. */
export function checkFilter(filter: PendingFilter): PendingFilter & { labels: object } {
  const { labels = {}, request } = filter;
  const unset = [...Object.entries(filter), ...Object.entries(labels)].find(
    ([, value]) => value === undefined,
  );
  if (unset) throw fault('bad_argument', `The filter's \`${unset[0]}\` is undefined.`);
  return { labels: JSON.parse(encode(labels, 'bad_argument')), request };
}
