import pg from 'pg';
import { fault, messageOf, ToolgateError } from '../errors.js';
import type { Change, WantedRequests } from '../generated/protocol.js';
import type {
  PendingFilter,
  SessionRecord,
  Step,
  Store,
  StoredPending,
  StoreInParts,
} from './store.js';
import { checkFilter, checkIdle } from './store.js';

/** The Rust host's postgres.sql, put here by the build. It holds the locking and the listing. */
declare const POSTGRES_SCHEMA: string;

/** Longer than the schema lets a lock be waited for, so that only a dead server meets it. */
const QUERY_TIMEOUT = 30_000;
const CONNECT_TIMEOUT = 10_000;

/** Holds the store's one turn until the transaction or its connection ends, however long a tool runs. */
const TAKE_TURN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL idle_in_transaction_session_timeout = 0;
  SET LOCAL lock_timeout = '20s';
  SELECT pg_advisory_xact_lock(hashtextextended('toolgate turn ' || 'toolgate_sessions'::regclass::oid, 0))`;

/** The part of a `pg.Pool` that the store uses. */
export interface Pool {
  connect(): Promise<Client>;
}

export interface Client {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
  on(event: 'error', listener: () => void): unknown;
  off(event: 'error', listener: () => void): unknown;
  release(destroy?: boolean): void;
}

/** Sessions in PostgreSQL, which Node and Rust processes can share. The database keeps the time. */
export class PostgresStore implements Store {
  readonly #pool: Pool;
  readonly #owned?: pg.Pool;
  #ready = false;

  /** Takes a connection string, or a `pg.Pool` that stays the caller's. It connects when first used. */
  constructor(database: string | Pool) {
    if (typeof database === 'object') {
      this.#pool = database;
      return;
    }
    if (!database)
      throw fault('bad_argument', 'PostgresStore needs a connection string or a pool.');
    this.#owned = new pg.Pool({
      connectionString: database,
      connectionTimeoutMillis: CONNECT_TIMEOUT,
      query_timeout: QUERY_TIMEOUT,
      allowExitOnIdle: true,
    });
    // An idle connection that breaks is dropped. Unheard, its error would end the process.
    this.#owned.on('error', () => {});
    this.#pool = this.#owned;
  }

  transact(id: string, step: Step): Promise<void> {
    return this.#connected(async (client) => {
      const { snapshot, now } = await lock(client, 'toolgate_lock', id);
      const commit = step(snapshot, now);
      if (commit) {
        const { entry, labels, pending } = commit;
        await client.query('SELECT toolgate_commit($1, $2, $3, $4, $5, $6, $7)', [
          bytes(id),
          commit.snapshot,
          JSON.stringify(labels),
          entry.seq,
          entry.hash,
          entry.line,
          pending.map((request) => JSON.stringify(request)),
        ]);
      }
      await client.query('COMMIT');
    });
  }

  /** @internal */
  inParts(transact: Store['transact']): StoreInParts | undefined {
    if (transact !== OWN_TRANSACT) return undefined;
    return (id, step) =>
      this.#connected(async (client) => {
        const { snapshot: head, now } = await lock(client, 'toolgate_lock_head', id);
        const readRequests = (wanted: WantedRequests) => findRequests(client, id, wanted);
        const change = await step({ head, now, readRequests });
        if (change) await save(client, id, change);
        await client.query('COMMIT');
      });
  }

  async session(id: string): Promise<SessionRecord | undefined> {
    const [row] = await this.#rows<Record<keyof SessionRecord, string>>(
      `SELECT toolgate_snapshot(id) AS snapshot, labels, seq, head, updated_at, toolgate_now() AS now
       FROM toolgate_sessions WHERE id = $1`,
      [bytes(id)],
    );
    return (
      row && {
        snapshot: row.snapshot,
        labels: JSON.parse(row.labels),
        seq: Number(row.seq),
        head: row.head,
        updated_at: Number(row.updated_at),
        now: Number(row.now),
      }
    );
  }

  async sessions(): Promise<string[]> {
    const rows = await this.#rows<{ id: Buffer }>(
      'SELECT id FROM toolgate_sessions ORDER BY updated_at DESC, id',
      [],
    );
    return rows.map(({ id }) => id.toString());
  }

  async log(id: string): Promise<string[]> {
    const rows = await this.#rows<{ line: string }>(
      'SELECT line FROM toolgate_log WHERE session = $1 ORDER BY seq',
      [bytes(id)],
    );
    return rows.map(({ line }) => line);
  }

  async pending(filter: PendingFilter = {}): Promise<StoredPending[]> {
    const { labels, request } = checkFilter(filter);
    // No token holds a NUL, and PostgreSQL would refuse to look for one.
    if (request?.includes('\0')) return [];
    const rows = await this.#rows<{ session: Buffer; labels: string; body: string }>(
      'SELECT * FROM toolgate_pending($1, $2)',
      [JSON.stringify(labels), request ?? null],
    );
    return rows.map((row) => ({
      session: row.session.toString(),
      labels: JSON.parse(row.labels),
      ...JSON.parse(row.body),
    }));
  }

  async prune(idle: number): Promise<number> {
    const [row] = await this.#rows<{ count: string }>('SELECT toolgate_prune($1) AS count', [
      checkIdle(idle),
    ]);
    return Number(row?.count);
  }

  async exclusive<T>(work: () => Promise<T>): Promise<T> {
    if (Object(this.#pool).options?.max === 1) {
      const message =
        'A queued call with facts needs two connections, one to hold its turn. Raise the `max` of the pool.';
      throw fault('store', message);
    }
    const [ended] = await this.#connected(async (client) => {
      await client.query(TAKE_TURN);
      const settled = await Promise.allSettled([work()]);
      // What the work did is done. If the connection broke, the lock went with it.
      await client.query('ROLLBACK').catch(() => {});
      return settled;
    });
    if (ended.status === 'rejected') throw ended.reason;
    return ended.value;
  }

  /** Ends the connections that the store made itself. */
  async close(): Promise<void> {
    if (this.#owned && !this.#owned.ending) await this.#owned.end();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #rows<Row>(text: string, values: unknown[]): Promise<Row[]> {
    return this.#connected(async (client) => (await client.query(text, values)).rows as Row[]);
  }

  async #connected<T>(work: (client: Client) => Promise<T>): Promise<T> {
    // A connection that breaks fails its query too, which is where that is dealt with.
    const ignore = () => {};
    let client: Client | undefined;
    try {
      client = await this.#pool.connect();
      client.on('error', ignore);
      if (!this.#ready) await client.query(POSTGRES_SCHEMA);
      this.#ready = true;
      const result = await work(client);
      client.off('error', ignore);
      client.release();
      return result;
    } catch (error) {
      // Dropping the connection rolls back, in whatever state it was left.
      client?.release(true);
      if (error instanceof ToolgateError) throw error;
      throw fault('store', `PostgreSQL failed: ${messageOf(error)}.`, error);
    }
  }
}

const OWN_TRANSACT = PostgresStore.prototype.transact;

async function lock(client: Client, by: 'toolgate_lock' | 'toolgate_lock_head', id: string) {
  await client.query('BEGIN ISOLATION LEVEL READ COMMITTED');
  const { rows } = await client.query(`SELECT * FROM ${by}($1)`, [bytes(id)]);
  const [{ snapshot, now }] = rows as [{ snapshot: string | null; now: string }];
  return { snapshot: snapshot ?? undefined, now: Number(now) };
}

async function findRequests(client: Client, id: string, { keys, oldest }: WantedRequests) {
  const sql = 'SELECT * FROM toolgate_wanted($1, $2, $3)';
  const { rows } = await client.query(sql, [bytes(id), keys, oldest]);
  const found = rows as { state: string; body: string }[];
  return found.map(({ state, body }): [string, string] => [state, body]);
}

async function save(client: Client, id: string, change: Change): Promise<void> {
  const { seq, hash, line } = change.entry;
  await client.query('SELECT toolgate_save($1, $2, $3, $4, $5, $6, $7, $8, $9)', [
    bytes(id),
    change.head,
    JSON.stringify(change.labels),
    seq,
    hash,
    line,
    change.clear,
    change.delete,
    JSON.stringify(change.put),
  ]);
}

function bytes(id: string): Buffer {
  return Buffer.from(id);
}
