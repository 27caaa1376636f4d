// Runs the same tests on both of the built-in stores.

import { execFileSync } from 'node:child_process';
import { after, before, describe } from 'node:test';
import pg from 'pg';
import { MemoryStore } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
import { programs, startPostgres } from './postgres-server.js';
import { missing } from './support.js';

/** The database of each store that `open` has made. */
const urls = new WeakMap();

/** `define` is given `open`, which makes an empty store for a test. */
export function onEachStore(define) {
  describe('in memory', () => define(async () => new MemoryStore()));
  onPostgres((emptyDatabase) => define(async (t) => connect(t, await emptyDatabase())));
}

/** `define` is given a function that makes a database and gives its URL, and one that gives the server. */
export function onPostgres(define) {
  describe('in PostgreSQL', { skip: !programs && missing('PostgreSQL') }, () => {
    let server;
    let databases = 0;
    before(async () => {
      server = await startPostgres();
    });
    after(() => server.remove());

    async function emptyDatabase() {
      const name = `test${++databases}`;
      await sql(server.url(), `CREATE DATABASE ${name}`);
      return server.url(name);
    }
    define(emptyDatabase, () => server);
  });
}

export function connect(t, url) {
  const store = new PostgresStore(url);
  urls.set(store, url);
  t.after(() => store.close());
  return store;
}

/** The same store as another worker has it, with connections of its own. */
export function reopen(t, store) {
  return urls.has(store) ? connect(t, urls.get(store)) : store;
}

export async function sql(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(text).finally(() => client.end());
}

export function dump(url) {
  return execFileSync('pg_dump', [url], { encoding: 'utf8' });
}

export function restore(url, input) {
  execFileSync('psql', ['-X', '-v', 'ON_ERROR_STOP=1', url], { input });
}

/** All that a store holds, as text: a real dump, or all that can be read from memory. */
export async function everythingIn(store) {
  if (urls.has(store)) return dump(urls.get(store));
  const parts = [await store.inParts(store.transact).recordsUnder('')];
  for (const id of await store.sessions()) parts.push(await store.session(id), await store.log(id));
  for (const state of ['waiting', 'approved', 'overdue'])
    parts.push(await store.pending({ state }));
  return JSON.stringify(parts);
}

/** Every page of a query, as lists. */
export async function pagesOf(find, query) {
  const pages = [];
  let page = await find(query);
  while (page.length) {
    pages.push(page);
    page = await find({ ...query, after: page.at(-1) });
  }
  return pages;
}
