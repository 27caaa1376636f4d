// The schema's life in a database: upgrades, backups, and roles that look in different places.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Fleet, loadPolicy, parseLogLine } from 'toolgate';
import { connect, dump, onPostgres, restore, sql } from './each-store.js';
import { call, gist, TOOLS } from './support.js';
import { verifyStore } from './verify.js';

const released = (file) =>
  readFileSync(join(import.meta.dirname, '../../tests/compat/releases/0.1.0', file), 'utf8');
const policy = loadPolicy(
  `limits: [{ match: tool(search), max: 1, per: month, by: $user }]${TOOLS}`,
);
const idsOf = (lines) => lines.map(({ line }) => parseLogLine(line).event.id);

onPostgres((emptyDatabase) => {
  async function releasedDatabase() {
    const url = await emptyDatabase();
    restore(url, released('recorded/postgres.sql'));
    return url;
  }

  let roles = 0;
  /** The URL of a new role that has a schema of its own name. */
  async function roleWithSchema(url, grants = '') {
    const role = `worker${++roles}`;
    await sql(
      url,
      `CREATE ROLE ${role} LOGIN; CREATE SCHEMA AUTHORIZATION ${role}; ${grants.replaceAll('ROLE', role)}`,
    );
    return url.replace('toolgate@', `${role}@`);
  }
  const USE_PUBLIC = 'GRANT ALL ON ALL TABLES IN SCHEMA public TO ROLE';

  async function homesIn(url) {
    const { rows } = await sql(
      url,
      "SELECT schemaname FROM pg_tables WHERE tablename = 'toolgate_log' ORDER BY 1",
    );
    return rows.map(({ schemaname }) => schemaname);
  }

  test("the release's store is upgraded once by racing workers, and its old lines can be searched", async (t) => {
    const url = await releasedDatabase();
    const stores = [1, 2, 3, 4].map(() => connect(t, url));
    for (const found of await Promise.all(
      stores.map((store) => store.search({ verdict: 'ask' })),
    )) {
      assert.deepEqual(idsOf(found), ['waiting']);
    }
    const query = { labels: { team: 'billing' }, rule: 'tool(mail)', since: 1798277079485 };
    assert.deepEqual(idsOf(await stores[0].search(query)), ['waiting']);
    assert.deepEqual((await sql(url, 'SELECT version FROM toolgate_schema')).rows, [
      { version: 3 },
    ]);
  });

  test("the release's requests are filtered by role, and can be approved and finished", async (t) => {
    const store = connect(t, await releasedDatabase());
    assert.deepEqual(await store.pending({ role: 'staff' }), []);
    const [{ session: id, request }] = await store.pending({ role: 'manager' });
    // The release kept no policies, so a host has to bring this one once.
    await assert.rejects(new Fleet(store).resume(id), { code: 'unknown_policy' });
    const old = loadPolicy(released('sessions/stored/policy.yaml'));
    await (await old.resume(store, id)).send({
      event: 'resolve',
      request,
      approve: true,
      role: 'manager',
    });
    const [approved] = await store.pending({ state: 'approved' });
    const session = await new Fleet(store).resume(id);
    assert.deepEqual((await session.finish(approved, (args) => args)).output, { to: 'a' });
    assert.deepEqual((await verifyStore(store, old)).faults, []);
  });

  test('a dump restores into an empty database, with its requests, counters, policies and stops', async (t) => {
    const [url, copy] = [await emptyDatabase(), await emptyDatabase()];
    const original = connect(t, url);
    const options = { vars: { user: 'a' }, labels: { tenant: 'a\0' } };
    const session = await policy.storedSession(original, options);
    await session.send(call('a', 'search'));
    await session.send(call('b', 'refund'));
    await new Fleet(original).stop({ tenant: 'b' });

    restore(copy, dump(url));
    await sql(
      copy,
      "SET search_path = ''; ANALYZE; REINDEX TABLE public.toolgate_sessions; REINDEX TABLE public.toolgate_log",
    );
    const store = connect(t, copy);
    const { labels } = options;
    assert.deepEqual(await store.search({ labels }), await original.search());
    const [{ request }] = await store.pending({ labels });
    const resumed = await new Fleet(store).resume(session.id);
    assert.equal(
      gist(await resumed.send({ event: 'resolve', request, approve: true })),
      'allow approved',
    );
    assert.equal(
      gist(await (await policy.storedSession(store, options)).send(call('c', 'search'))),
      'deny usage_limit',
    );
    assert.equal((await new Fleet(store).state()).stops.length, 1);
    assert.deepEqual((await verifyStore(store, policy)).faults, []);
  });

  test('a role with its own schema shares the store that is there', async (t) => {
    const url = await emptyDatabase();
    await policy.storedSession(connect(t, url), { id: 'first' });
    const store = connect(t, await roleWithSchema(url, USE_PUBLIC));
    const session = await policy.storedSession(store, { id: 'first' });
    assert.equal((await session.send(call('a', 'refund'))).decision, 'ask');
    assert.deepEqual([session.resumed, await homesIn(url)], [true, ['public']]);
  });

  test('a role that may not read the store is refused, and makes no other', async (t) => {
    const url = await emptyDatabase();
    await connect(t, url).pending();
    await assert.rejects(connect(t, await roleWithSchema(url)).pending(), {
      code: 'store',
      message: /permission denied/,
    });
    assert.deepEqual(await homesIn(url), ['public']);
  });

  test('a role with its own schema that comes first makes the store where others look', async (t) => {
    const url = await emptyDatabase();
    const role = await roleWithSchema(url, 'GRANT CREATE ON SCHEMA public TO ROLE');
    await policy.storedSession(connect(t, role), { id: 'first' });
    assert.deepEqual(
      [await connect(t, url).sessions(), await homesIn(url)],
      [['first'], ['public']],
    );
  });

  test("a store in one role's own schema is pointed out to the others", async (t) => {
    const url = await emptyDatabase();
    await sql(url, 'REVOKE CREATE ON SCHEMA public FROM PUBLIC');
    const first = await roleWithSchema(url);
    await policy.storedSession(connect(t, first), { id: 'first' });
    const home = new URL(first).username;
    for (const other of [url, await roleWithSchema(url)]) {
      await assert.rejects(connect(t, other).sessions(), {
        code: 'store',
        message: new RegExp(`schema ${home}.*search_path`),
      });
    }
    for (const sharer of [first, `${url}?options=-csearch_path%3D${home}`]) {
      assert.deepEqual(await connect(t, sharer).sessions(), ['first']);
    }
    assert.deepEqual(await homesIn(url), [home]);
  });

  test('a search_path that names another schema gets a store of its own', async (t) => {
    const url = await emptyDatabase();
    await policy.storedSession(connect(t, url));
    await sql(url, 'CREATE SCHEMA staging');
    const store = connect(t, `${url}?options=-csearch_path%3Dstaging,public`);
    await policy.storedSession(store, { id: 'apart' });
    assert.deepEqual(
      [await store.sessions(), await homesIn(url)],
      [['apart'], ['public', 'staging']],
    );
    assert.equal((await connect(t, url).search()).length, 1);
  });

  test("a role with its own schema upgrades the release's store where it is", async (t) => {
    const url = await releasedDatabase();
    const store = connect(t, await roleWithSchema(url, 'GRANT toolgate TO ROLE'));
    assert.equal((await store.pending({ role: 'manager' })).length, 1);
    assert.equal((await connect(t, url).search({ verdict: 'ask' })).length, 1);
    assert.deepEqual(await homesIn(url), ['public']);
  });
});
