// One of several processes that make stored calls at once. Each message is a round, and is answered with its rate.

import pg from 'pg';
import { callsPerSecond, ENGINES } from './stored-calls.js';

const pool = new pg.Pool({ connectionString: process.argv[2], idleTimeoutMillis: 0 });
const sessions = new Map();

process.on('message', async ({ name, engine, customers, millis }) => {
  if (!sessions.has(name)) {
    sessions.set(
      name,
      await Promise.all(customers.map((customer) => ENGINES[engine](pool, customer))),
    );
  }
  const rates = await Promise.all(sessions.get(name).map((call) => callsPerSecond(call, millis)));
  process.send(rates.reduce((sum, rate) => sum + rate));
});
process.on('disconnect', () => pool.end());
process.send('ready');
