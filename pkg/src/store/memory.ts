import {
  type Change,
  FLEET_RECORD,
  type LogEntry,
  type RequestRow,
  type SharedRecord,
  type WantedRequests,
} from '../generated/protocol.js';
import { Queue } from '../queue.js';
import { changeOf, lastEntryOf, type StoreInParts } from './parts.js';
import type { FoundLine, Labels, LogQuery, PendingFilter, StoredPending } from './queries.js';
import { checkFilter, checkIdle, checkLabelsToDelete, checkLogQuery } from './queries.js';
import { hasLabels, newestFirst, selectLines, selectRequests } from './select.js';
import type { SessionRecord, Step, Store } from './store.js';

interface Entry {
  head: string;
  labels: Labels;
  log: string[];
  last: LogEntry;
  /** In the order of their places. */
  rows: RequestRow[];
  updatedAt: number;
}

/** A store that lasts as long as this process, for tests and for a single server. */
export class MemoryStore implements Store {
  readonly #sessions = new Map<string, Entry>();
  readonly #records = new Map<string, SharedRecord>();
  /** Everything that writes takes its turn, which is all the locking that there is. */
  readonly #writers = new Queue();
  readonly #clock: () => number;

  /** Events keep their own times. `clock` only tells what has expired and what is idle. */
  constructor({ clock = () => Date.now() }: { clock?: () => number } = {}) {
    this.#clock = clock;
  }

  transact(id: string, step: Step): Promise<void> {
    return this.#writers.add(async () => {
      const entry = this.#sessions.get(id);
      const commit = step(entry && snapshotOf(entry));
      if (commit) this.#write(id, changeOf(commit));
    });
  }

  /** @internal */
  inParts(transact: Store['transact']): StoreInParts | undefined {
    if (transact !== OWN_TRANSACT) return undefined;
    const value = (name: string) => this.#records.get(name)?.value ?? null;
    return {
      transact: (id, step) =>
        this.#writers.add(async () => {
          const entry = this.#sessions.get(id);
          const change = await step({
            head: entry?.head,
            fleet: value(FLEET_RECORD) ?? undefined,
            readRequests: async (wanted) => findRequests(entry?.rows ?? [], wanted),
            readRecords: async ({ names }) => names.map(value),
          });
          if (change) this.#write(id, change);
        }),
      records: async (names) => names.map(value),
      recordsUnder: async (prefix) =>
        [...this.#records.values()].filter(({ name }) => name.startsWith(prefix)),
      changeRecord: (name, step) => this.#writers.add(async () => this.#put(step(value(name)))),
    };
  }

  async session(id: string): Promise<SessionRecord | undefined> {
    const found = this.#sessions.get(id);
    if (!found) return undefined;
    const { labels, last, updatedAt: updated_at } = found;
    const snapshot = snapshotOf(found);
    return {
      snapshot,
      labels: structuredClone(labels),
      seq: last.seq,
      head: last.hash,
      updated_at,
    };
  }

  async sessions(): Promise<string[]> {
    return [...this.#sessions].sort(([, a], [, b]) => b.updatedAt - a.updatedAt).map(([id]) => id);
  }

  async log(id: string): Promise<string[]> {
    return [...(this.#sessions.get(id)?.log ?? [])];
  }

  async pending(filter: PendingFilter = {}): Promise<StoredPending[]> {
    const checked = checkFilter(filter);
    const now = this.#clock();
    const all = [...this.#sessions].flatMap(([session, { labels, rows }]) =>
      rows
        .filter((row) => stateOf(row, now) === checked.state)
        .map((row) => ({ session, labels, ...JSON.parse(row.body) })),
    );
    return structuredClone(selectRequests(all, checked));
  }

  async search(query: LogQuery = {}): Promise<FoundLine[]> {
    const checked = checkLogQuery(query);
    const found = [...this.#sessions].flatMap(([id, { labels, log }]) =>
      selectLines(id, labels, log, checked),
    );
    return structuredClone(found.sort(newestFirst).slice(0, checked.limit));
  }

  async prune(idle: number): Promise<number> {
    const now = this.#clock();
    const cutoff = now - checkIdle(idle);
    for (const { name, expires_at } of this.#records.values()) {
      if (expires_at !== undefined && expires_at <= now) this.#records.delete(name);
    }
    return this.#deleteWhere(({ updatedAt }) => updatedAt <= cutoff);
  }

  async delete(labels: Labels): Promise<number> {
    const wanted = checkLabelsToDelete(labels);
    return this.#deleteWhere((entry) => hasLabels(entry.labels, wanted));
  }

  #deleteWhere(goes: (entry: Entry) => boolean): Promise<number> {
    return this.#writers.add(async () => {
      const gone = [...this.#sessions].filter(([, entry]) => goes(entry));
      for (const [id] of gone) this.#sessions.delete(id);
      return gone.length;
    });
  }

  #write(id: string, change: Change): void {
    const { head, labels, entries, put } = change;
    const { log = [], rows = [] } = this.#sessions.get(id) ?? {};
    const gone = new Set([...change.delete, ...put.map(({ place }) => place)]);
    const kept = change.clear ? [] : rows.filter(({ place }) => !gone.has(place));
    log.push(...entries.map(({ line }) => line));
    this.#sessions.set(id, {
      head,
      labels,
      log,
      last: lastEntryOf(change),
      rows: [...kept, ...put].sort((a, b) => a.place - b.place),
      updatedAt: this.#clock(),
    });
    this.#put(change.records);
  }

  #put(records: SharedRecord[]): void {
    for (const record of records) this.#records.set(record.name, record);
  }
}

const OWN_TRANSACT = MemoryStore.prototype.transact;

/** The state and the body of each row that is the only place where its request is kept. */
function parked(rows: RequestRow[]): [string, string][] {
  return rows.flatMap(({ state, body }) => (state === undefined ? [] : [[state, body]]));
}

function findRequests(rows: RequestRow[], { keys, oldest }: WantedRequests): [string, string][] {
  const waiting = rows.filter((row) => !row.approved);
  return parked(
    waiting.filter((row, index) => index < oldest || row.keys.some((key) => keys.includes(key))),
  );
}

function snapshotOf({ head, rows }: Entry): string {
  const requests = parked(rows).map(([state, body]) => `[${state},${body}]`);
  return requests.length ? `${head.slice(0, -1)},"requests":[${requests.join(',')}]}` : head;
}

function stateOf({ approved, expires_at }: RequestRow, now: number): PendingFilter['state'] {
  if (approved) return 'approved';
  return expires_at !== undefined && expires_at <= now ? 'overdue' : 'waiting';
}
