// A tool call that is recorded in PostgreSQL, by toolgate and by the peer that a team would write instead.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { RateLimiterPostgres } from 'rate-limiter-flexible';
import { loadPolicy } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';

/** It is checked on each call, and is too wide to be reached. */
const CAP = 1e9;
const DAY_SECONDS = 86_400;

export const PEER_SCHEMA = `
  CREATE TABLE peer_log (session uuid, seq bigint, line text NOT NULL, PRIMARY KEY (session, seq));
  CREATE TABLE peer_limits (key varchar(255) PRIMARY KEY, points integer NOT NULL DEFAULT 0, expire bigint)`;

const refund = ({ order }) => `refunded ${order}`;

/**
 * Each begins a session on a pool, and gives a function that makes one call in it. With a `customer`, the
 * call's amount is added to that customer's counter.
 */
export const ENGINES = {
  async toolgate(pool, customer) {
    const limit = { match: 'tool(refund)', sum: 'amount', max: CAP, per: 'day', by: '$customer' };
    const policy = loadPolicy({ allow: ['tool(refund)'], limits: customer ? [limit] : [] });
    const session = await policy.storedSession(new PostgresStore(pool), { vars: { customer } });
    const gated = session.wrap('refund', refund);
    let order = 0;
    return async () => assert.equal(await gated({ order: ++order, amount: 1 }), refund({ order }));
  },

  /** It counts, and logs the call and its result. It keeps no session, and the three are not one transaction. */
  async 'a log table and a limiter'(pool, customer) {
    const limiter = new RateLimiterPostgres({
      storeClient: pool,
      storeType: 'pool',
      tableName: 'peer_limits',
      tableCreated: true,
      clearExpiredByTimeout: false,
      points: CAP,
      duration: DAY_SECONDS,
    });
    const session = randomUUID();
    let seq = 0;
    const log = (line) =>
      pool.query('INSERT INTO peer_log VALUES ($1, $2, $3)', [
        session,
        ++seq,
        JSON.stringify(line),
      ]);
    return async () => {
      const args = { order: seq, amount: 1 };
      if (customer) await limiter.consume(customer, args.amount);
      await log({ tool: 'refund', args });
      await log({ output: refund(args) });
    };
  },
};

/** Makes calls one after another for this long, and gives how many it made in a second. */
export async function callsPerSecond(call, millis) {
  const start = performance.now();
  let calls = 0;
  while (performance.now() - start < millis) {
    await call();
    calls++;
  }
  return (calls * 1000) / (performance.now() - start);
}
