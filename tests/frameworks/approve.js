// A back-office process that approves one queued refund on PostgreSQL. Its parent tells it when to
// answer, and when its tool may pay.

import { once } from 'node:events';
import pg from 'pg';
import { loadPolicy } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
import { CAPPED, shopTools } from './world.js';

const [framework, url, id, request] = process.argv.slice(2);
const { adapter, toolsOf } = await import(`./drivers/${framework}.js`);
const pool = new pg.Pool({ connectionString: url });
// The server is removed while this process may still be connected.
pool.on('error', () => {});
const session = await loadPolicy(CAPPED).resume(new PostgresStore(pool), id);

async function report(state) {
  process.send(state);
  await once(process, 'message');
}

async function facts() {
  const { rows } = await pool.query('SELECT coalesce(sum(amount), 0) AS paid FROM till');
  return { left: 500 - Number(rows[0].paid) };
}

const tools = shopTools([]);
tools.refund.run = async ({ amount }) => {
  await report('paying');
  await pool.query('INSERT INTO till VALUES ($1)', [amount]);
  return 'Refunded.';
};

await report('ready');
const answer = { request, approve: true, role: 'manager' };
const options = { tools: { refund: { facts } } };
const { status, decision } = await adapter.answerQueued(session, toolsOf(tools), answer, options);
await report(`${status} ${decision.code}`);
