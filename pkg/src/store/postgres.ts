import pg from 'pg';
import { fault, messageOf, ToolgateError } from '../errors.js';
import { changeOf, type StoreInParts } from './parts.js';
import { bytes, lock, postgresParts, save } from './postgres-parts.js';
import type { FoundLine, Labels, LogQuery, PendingFilter, StoredPending } from './queries.js';
import { checkFilter, checkIdle, checkLabelsToDelete, checkLogQuery } from './queries.js';
import type { SessionRecord, Step, Store } from './store.js';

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

/** Sessions in PostgreSQL, which processes of every host can share. The database keeps the time. */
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
      if (commit) await save(client, id, changeOf(commit));
      await client.query('COMMIT');
    });
  }

  /** @internal */
  inParts(transact: Store['transact']): StoreInParts | undefined {
    if (transact !== OWN_TRANSACT) return undefined;
    return postgresParts((work) => this.#connected(work));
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
    const { state, labels, request, role, after, limit } = checkFilter(filter);
    // No token holds a NUL, and PostgreSQL would refuse to look for one.
    if (request?.includes('\0')) return [];
    const rows = await this.#rows<{ session: Buffer; labels: string; body: string }>(
      'SELECT * FROM toolgate_queue($1, $2, $3, $4, $5, $6, $7, $8)',
      [
        state,
        JSON.stringify(labels),
        request,
        asJson(role),
        after?.at,
        after && bytes(after.session),
        after?.request,
        limit,
      ],
    );
    return rows.map((row) => ({
      session: row.session.toString(),
      labels: JSON.parse(row.labels),
      ...JSON.parse(row.body),
    }));
  }

  async search(query: LogQuery = {}): Promise<FoundLine[]> {
    const { labels, session, since, until, verdict, rule, differs, after, limit } =
      checkLogQuery(query);
    const rows = await this.#rows<
      Record<Exclude<keyof FoundLine, 'session'>, string> & { session: Buffer }
    >('SELECT * FROM toolgate_search($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)', [
      JSON.stringify(labels),
      session === undefined ? null : bytes(session),
      since,
      until,
      verdict,
      asJson(rule),
      differs === true,
      after?.at,
      after && bytes(after.session),
      after?.seq,
      limit,
    ]);
    return rows.map((row) => ({
      session: row.session.toString(),
      labels: JSON.parse(row.labels),
      at: Number(row.at),
      seq: Number(row.seq),
      line: row.line,
    }));
  }

  async prune(idle: number): Promise<number> {
    return this.#count('toolgate_prune', checkIdle(idle));
  }

  async delete(labels: Labels): Promise<number> {
    return this.#count('toolgate_delete', JSON.stringify(checkLabelsToDelete(labels)));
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

  async #count(by: 'toolgate_prune' | 'toolgate_delete', argument: unknown): Promise<number> {
    const [row] = await this.#rows<{ count: string }>(`SELECT ${by}($1) AS count`, [argument]);
    return Number(row?.count);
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

/** A name as JSON text, which can hold a NUL. */
function asJson(name: string | undefined): string | null {
  return name === undefined ? null : JSON.stringify(name);
}
