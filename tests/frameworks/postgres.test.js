import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { loadPolicy } from 'toolgate';
import { answerQueued } from 'toolgate/ai';
import { PostgresStore } from 'toolgate/postgres';
import { programs, startPostgres } from '../../pkg/test/postgres-server.js';
import { missing } from '../../pkg/test/support.js';
import * as driver from './drivers/ai.js';
import { CAPPED, Conversation, lookup, refund, SHOP, shopTools } from './world.js';

const skip = !programs && missing('PostgreSQL');

/** Conversations on one session, each with connections of its own. */
async function workers(t) {
  const server = await startPostgres();
  const stores = Array.from({ length: 5 }, () => new PostgresStore(server.url()));
  t.after(() => Promise.all(stores.map((store) => store.close())).finally(server.remove));
  const worker = async (store) =>
    new Conversation(driver, false, await loadPolicy(SHOP).storedSession(store, { id: 'chat' }));
  return { stores, chats: await Promise.all(stores.map(worker)) };
}

test('workers that queue one call at once on PostgreSQL leave one request', { skip }, async (t) => {
  const { stores, chats } = await workers(t);
  await Promise.all(chats.map((chat, n) => chat.say('Go.', [refund(`r${n}`, 500)], 'Queued.')));
  assert.equal((await stores[0].pending()).length, 1);
});

test('of workers that resume one run on PostgreSQL, one runs the tool', { skip }, async (t) => {
  const { stores, chats } = await workers(t);
  const [first, ...others] = chats;

  const paused = await first.say('Refund it.', [lookup('l1'), refund('r1')]);
  assert.deepEqual([paused.paused, first.ran], [['r1'], ['found order-7']]);
  assert.equal((await stores[1].pending())[0].call.id, 'r1');

  await Promise.all(others.map((chat) => chat.answer(paused, { r1: true }, 'Done.')));
  assert.deepEqual(
    others.flatMap(({ ran }) => ran),
    ['refunded 20 on order-7'],
  );
  assert.deepEqual(await stores[0].pending(), []);
});

/** Requests for these refunds of 400, each in a session of its own, and a till that has paid nothing. */
async function queuedRefunds(t, ids) {
  const server = await startPostgres();
  const pool = new pg.Pool({ connectionString: server.url() });
  t.after(() => pool.end().finally(server.remove));
  await pool.query('CREATE TABLE till (amount integer)');
  const store = new PostgresStore(pool);
  for (const id of ids) {
    const session = await loadPolicy(CAPPED).storedSession(store, { id });
    await session.send({ event: 'call', ...refund(id, 400), facts: { left: 500 } });
  }
  const paid = async () =>
    (await pool.query('SELECT amount FROM till')).rows.map(({ amount }) => amount);
  return { url: server.url(), pool, store, paid };
}

/** A process that is about to approve a request. It says when it is ready, paying and done. */
async function approver(t, framework, url, { session, request }) {
  const child = fork(join(import.meta.dirname, 'approve.js'), [framework, url, session, request]);
  t.after(() => child.kill());
  const ended = once(child, 'exit').then(() => assert.fail('The approver ended early.'));
  ended.catch(() => {});
  const next = async () => (await Promise.race([once(child, 'message'), ended]))[0];
  await next();
  return { child, next };
}

/** Resolves when this many connections wait for a lock. */
async function blocked(pool, count) {
  const waiting = 'SELECT FROM pg_locks WHERE NOT granted';
  while ((await pool.query(waiting)).rowCount < count) await setTimeout(10);
}

test('processes that answer queued refunds at once pay within the cap', { skip }, async (t) => {
  const frameworks = ['ai', 'langchain', 'openai-agents'];
  const { url, pool, store, paid } = await queuedRefunds(t, frameworks);
  const pending = await store.pending();
  const [first, ...others] = await Promise.all(
    frameworks.map((framework, n) => approver(t, framework, url, pending[n])),
  );
  first.child.send('answer');
  assert.equal(await first.next(), 'paying');

  // The first has read the till and not yet paid, which is when the others must not read it.
  const ends = others.map(({ child, next }) => child.send('answer') && next());
  await Promise.race([blocked(pool, others.length), Promise.all(ends)]);
  first.child.send('pay');
  assert.equal(await first.next(), 'done approved');
  assert.deepEqual(await Promise.all(ends), ['denied deny_rule', 'denied deny_rule']);
  assert.deepEqual([await paid(), await store.pending()], [[400], []]);
});

test('a process that dies in its turn holds up no other', { skip }, async (t) => {
  const { url, store, paid } = await queuedRefunds(t, ['a', 'b']);
  const [dying, other] = await Promise.all(
    (await store.pending()).map((it) => approver(t, 'ai', url, it)),
  );
  dying.child.send('answer');
  assert.equal(await dying.next(), 'paying');
  other.child.send('answer');
  dying.child.kill('SIGKILL');
  assert.equal(await other.next(), 'paying');
  other.child.send('pay');
  assert.deepEqual([await other.next(), await paid()], ['done approved', [400]]);
});

test('of workers that answer one request at once, one runs the tool', { skip }, async (t) => {
  const { chats } = await workers(t);
  await chats[0].say('Go.', [refund('r1', 500)], 'Queued.');
  const [{ request }] = await chats[0].scope.pending();
  const answer = { request, approve: true, role: 'manager' };
  const ends = await Promise.allSettled(
    chats.map(({ scope, tools }) => answerQueued(scope, driver.toolsOf(tools), answer)),
  );
  const gists = ends.map(({ value, reason }) => value?.status ?? reason.code).sort();
  assert.deepEqual(gists, ['done', ...Array(4).fill('unknown_request')]);
  assert.equal(chats.flatMap(({ ran }) => ran).length, 1);
});

test('an answer that cannot be judged on PostgreSQL says why, and its request waits', {
  skip,
}, async (t) => {
  const { url, store } = await queuedRefunds(t, ['a']);
  const [{ request }] = await store.pending();
  const approve = async (through, facts) => {
    const session = await loadPolicy(CAPPED).resume(through, 'a');
    const answer = { request, approve: true, role: 'manager' };
    return answerQueued(session, driver.toolsOf(shopTools([])), answer, {
      tools: { refund: { facts } },
    });
  };
  const left = () => ({ left: 500 });
  const narrow = new pg.Pool({ connectionString: url, max: 1 });
  await assert
    .rejects(approve(new PostgresStore(narrow), left), /two connections/)
    .finally(() => narrow.end());
  const down = new Error('The till is down.');
  await assert.rejects(
    approve(store, () => Promise.reject(down)),
    (error) => error === down,
  );
  assert.equal((await approve(store, left)).status, 'done');
});
