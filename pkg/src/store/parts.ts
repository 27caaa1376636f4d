// What the built-in stores add: requests in rows of their own, and records that all sessions share.

import { fault } from '../errors.js';
import type {
  Change,
  Commit,
  RequestRow,
  SharedRecord,
  WantedRecords,
  WantedRequests,
} from '../generated/protocol.js';

export interface StoreInParts {
  /** Locks a session, runs `step` once, and stores all that it returns or nothing. */
  transact(
    id: string,
    step: (session: LockedSession) => Promise<Change | undefined>,
  ): Promise<void>;
  /** The value of each of these records that the store has. */
  records(names: string[]): Promise<(string | null)[]>;
  /** The records whose names begin with this. */
  recordsUnder(prefix: string): Promise<SharedRecord[]>;
  /** Runs `step` once, while nobody else can change this record, and stores all that it returns or nothing. */
  changeRecord(name: string, step: (value: string | null) => SharedRecord[]): Promise<void>;
}

export interface LockedSession {
  /** Its snapshot less its pending requests, unless the store has no such session. */
  head?: string;
  now?: number;
  /** The value of the record `fleet`. */
  fleet?: string;
  /** The `state` and the `body` of some of its rows. */
  readRequests(wanted: WantedRequests): Promise<[string, string][]>;
  readRecords(wanted: WantedRecords): Promise<(string | null)[]>;
}

/** What to write for a session that is given whole. Its requests are in its snapshot, so their rows only list them. */
export function changeOf({ snapshot, entry, labels, pending }: Commit): Change {
  const put = pending.map((listed, place): RequestRow => {
    const { request, at, ask } = listed;
    const body = JSON.stringify(listed);
    return { place, keys: [], request, at, expires_at: ask.expires_at, approved: false, body };
  });
  return { head: snapshot, entries: [entry], labels, clear: true, delete: [], put, records: [] };
}

export function lastEntryOf({ entries }: Change) {
  const last = entries.at(-1);
  if (!last) throw fault('store', 'A change has no line of the log.');
  return last;
}
