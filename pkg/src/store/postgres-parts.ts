// The statements by which a session and the records that it shares are locked, read and written in PostgreSQL.

import type { Change, SharedRecord, WantedRecords, WantedRequests } from '../generated/protocol.js';
import { lastEntryOf, type StoreInParts } from './parts.js';

export interface Queryable {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

type Connected = <T>(work: (client: Queryable) => Promise<T>) => Promise<T>;

const BEGIN = 'BEGIN ISOLATION LEVEL READ COMMITTED';

export function postgresParts(connected: Connected): StoreInParts {
  return {
    transact: (id, step) =>
      connected(async (client) => {
        const { snapshot: head, now, fleet } = await lock(client, 'toolgate_lock_head', id);
        const change = await step({
          head,
          now,
          fleet,
          readRequests: (wanted) => readRequests(client, id, wanted),
          readRecords: (wanted) => readRecords(client, wanted),
        });
        if (change) await save(client, id, change);
        await client.query('COMMIT');
      }),
    records: (names) => connected((client) => readRecords(client, { names, lock: [] })),
    recordsUnder: (prefix) =>
      connected(async (client) => {
        const sql =
          'SELECT name, value FROM toolgate_records WHERE starts_with(name, $1) ORDER BY name';
        return (await client.query(sql, [prefix])).rows as SharedRecord[];
      }),
    changeRecord: (name, step) =>
      connected(async (client) => {
        await client.query(BEGIN);
        const [value = null] = await readRecords(client, { names: [name], lock: [name] });
        await client.query('SELECT toolgate_put_records($1)', [JSON.stringify(step(value))]);
        await client.query('COMMIT');
      }),
  };
}

export async function lock(
  client: Queryable,
  by: 'toolgate_lock' | 'toolgate_lock_head',
  id: string,
) {
  await client.query(BEGIN);
  const { rows } = await client.query(`SELECT * FROM ${by}($1)`, [bytes(id)]);
  const [row] = rows as [{ snapshot: string | null; now: string; fleet?: string | null }];
  return {
    snapshot: row.snapshot ?? undefined,
    now: Number(row.now),
    fleet: row.fleet ?? undefined,
  };
}

async function readRequests(client: Queryable, id: string, { keys, oldest }: WantedRequests) {
  const sql = 'SELECT * FROM toolgate_wanted($1, $2, $3)';
  const { rows } = await client.query(sql, [bytes(id), keys, oldest]);
  const found = rows as { state: string; body: string }[];
  return found.map(({ state, body }): [string, string] => [state, body]);
}

async function readRecords(client: Queryable, wanted: WantedRecords) {
  const sql = 'SELECT value FROM toolgate_read_records($1, $2)';
  const { rows } = await client.query(sql, [wanted.names, wanted.lock]);
  return (rows as { value: string | null }[]).map(({ value }) => value);
}

export async function save(client: Queryable, id: string, change: Change): Promise<void> {
  const { seq, hash } = lastEntryOf(change);
  await client.query('SELECT toolgate_save($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)', [
    bytes(id),
    change.head,
    JSON.stringify(change.labels),
    seq,
    hash,
    change.entries.map(({ line }) => line),
    change.clear,
    change.delete,
    JSON.stringify(change.put),
    JSON.stringify(change.records),
  ]);
}

export function bytes(id: string): Buffer {
  return Buffer.from(id);
}
