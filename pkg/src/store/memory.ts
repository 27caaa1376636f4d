import type { Commit } from '../generated/protocol.js';
import type { PendingFilter, SessionRecord, Step, Store, StoredPending } from './store.js';
import { checkFilter, checkIdle } from './store.js';

interface Entry {
  last: Commit;
  log: string[];
  updatedAt: number;
}

/** A store that lasts as long as this process, for tests and for a single server. */
export class MemoryStore implements Store {
  readonly #sessions = new Map<string, Entry>();
  readonly #clock: () => number;

  /** Events keep their own times. `clock` only tells what has expired and what is idle. */
  constructor({ clock = () => Date.now() }: { clock?: () => number } = {}) {
    this.#clock = clock;
  }

  async transact(id: string, step: Step): Promise<void> {
    const entry = this.#sessions.get(id);
    const last = step(entry?.last.snapshot);
    if (!last) return;
    const log = entry?.log ?? [];
    log.push(last.entry.line);
    this.#sessions.set(id, { last, log, updatedAt: this.#clock() });
  }

  async session(id: string): Promise<SessionRecord | undefined> {
    const found = this.#sessions.get(id);
    if (!found) return undefined;
    const { snapshot, labels, entry } = found.last;
    const log = { seq: entry.seq, head: entry.hash };
    return { snapshot, labels: structuredClone(labels), ...log, updated_at: found.updatedAt };
  }

  async sessions(): Promise<string[]> {
    return [...this.#sessions].sort(([, a], [, b]) => b.updatedAt - a.updatedAt).map(([id]) => id);
  }

  async log(id: string): Promise<string[]> {
    return [...(this.#sessions.get(id)?.log ?? [])];
  }

  async pending(filter: PendingFilter = {}): Promise<StoredPending[]> {
    const { labels, request } = checkFilter(filter);
    const now = this.#clock();
    const wanted = Object.entries(labels);
    const found = [...this.#sessions]
      .filter(([, { last }]) => wanted.every(([key, value]) => equal(last.labels[key], value)))
      .flatMap(([session, { last }]) =>
        last.pending.map((pending) => ({ session, labels: last.labels, ...pending })),
      )
      .filter((pending) => request === undefined || pending.request === request)
      .filter(({ ask }) => ask.expires_at === undefined || ask.expires_at > now);
    return structuredClone(found.sort((a, b) => a.at - b.at));
  }

  async prune(idle: number): Promise<number> {
    const cutoff = this.#clock() - checkIdle(idle);
    const before = this.#sessions.size;
    for (const [id, { updatedAt }] of this.#sessions) {
      if (updatedAt <= cutoff) this.#sessions.delete(id);
    }
    return before - this.#sessions.size;
  }
}

/** Whether two JSON values are equal, whatever the order of their keys. */
function equal(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  const [entries, others] = [Object.entries(a), new Map(Object.entries(b))];
  return (
    Array.isArray(a) === Array.isArray(b) &&
    entries.length === others.size &&
    entries.every(([key, value]) => equal(value, others.get(key)))
  );
}
