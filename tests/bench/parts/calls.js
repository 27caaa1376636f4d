// What a wrapped tool call costs in PostgreSQL, with and without a counter that sessions share.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import pg from 'pg';
import { startPostgres } from '../../../pkg/test/postgres-server.js';
import { callsPerSecond, ENGINES, PEER_SCHEMA } from '../stored-calls.js';
import { interleave, report } from '../timing.js';

const PROCESSES = 4;
const SESSIONS_IN_A_PROCESS = 4;
const ROUNDS = { rounds: Number(process.env.ROUNDS ?? 7), warmUp: 1 };
const ROUND_MILLIS = 1000;
/** The call, and its result. */
const EVENTS_IN_A_CALL = 2;

/** The customer of the nth session. */
const COUNTERS = {
  'no counter': () => undefined,
  'a counter each': (n) => `customer ${n}`,
  'one counter for all': () => 'everybody',
};

async function alone(url) {
  const pool = new pg.Pool({ connectionString: url, idleTimeoutMillis: 0 });
  let queries = 0;
  // A query waits for the one before it, so each is a round trip.
  pool.on('connect', (client) => {
    const query = client.query.bind(client);
    client.query = (...given) => {
      queries++;
      return query(...given);
    };
  });
  await pool.query(PEER_SCHEMA);
  const millisOf = (call) => async () => 1000 / (await callsPerSecond(call, ROUND_MILLIS));
  const [times, trips] = [{ 'a bare round trip': millisOf(() => pool.query('SELECT 1')) }, {}];
  for (const counter of ['no counter', 'a counter each']) {
    for (const [engine, begin] of Object.entries(ENGINES)) {
      const call = await begin(pool, COUNTERS[counter]('alone'));
      await call();
      queries = 0;
      await call();
      trips[`${engine}, ${counter}`] = [queries];
      times[`${engine}, ${counter}`] = millisOf(call);
    }
  }
  report('A stored tool call with its result, in ms', await interleave(times, ROUNDS));
  report('Its round trips', trips);
  await pool.end();
}

async function together(url) {
  const callers = Array.from({ length: PROCESSES }, () =>
    fork(join(import.meta.dirname, '../caller.js'), [url]),
  );
  const ended = callers.map((caller) => once(caller, 'exit'));
  const replies = () => {
    const failed = Promise.race(ended).then(() =>
      Promise.reject(new Error('A caller has failed.')),
    );
    return Promise.race([
      failed,
      Promise.all(callers.map(async (caller) => (await once(caller, 'message'))[0])),
    ]);
  };
  const contenders = {};
  for (const [counter, customerOf] of Object.entries(COUNTERS)) {
    for (const engine of Object.keys(ENGINES)) {
      const name = `${engine}, ${counter}`;
      contenders[name] = async () => {
        for (const [index, caller] of callers.entries()) {
          const customers = Array.from({ length: SESSIONS_IN_A_PROCESS }, (_, n) =>
            customerOf(`${index}.${n}`),
          );
          caller.send({ name, engine, customers, millis: ROUND_MILLIS });
        }
        return (await replies()).reduce((sum, rate) => sum + rate) * EVENTS_IN_A_CALL;
      };
    }
  }
  try {
    await replies();
    const title = `Events a second, from ${PROCESSES} processes with ${SESSIONS_IN_A_PROCESS} sessions each`;
    report(title, await interleave(contenders, ROUNDS));
  } finally {
    for (const caller of callers) if (caller.connected) caller.disconnect();
    await Promise.all(ended);
  }
}

const server = await startPostgres();
try {
  await alone(server.url());
  await together(server.url());
} finally {
  server.remove();
}
