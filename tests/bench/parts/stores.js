// What an event costs beside pending requests: in PostgreSQL, and in the hooks' SQLite store.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { loadPolicy } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
import { startPostgres } from '../../../pkg/test/postgres-server.js';
import { interleave, report } from '../timing.js';

const COMMAND =
  process.env.TOOLGATE ?? join(import.meta.dirname, '../../../target/release/toolgate');
const EVENTS = 50;
const HOOKS = 24;

/** Text of this length that cannot be compressed. */
const noise = (length) => randomBytes(length).toString('base64').slice(0, length);

async function inPostgres() {
  const server = await startPostgres();
  const [store, client] = [new PostgresStore(server.url()), new pg.Client(server.url())];
  await client.connect();
  const written = async () =>
    Number((await client.query("SELECT pg_current_wal_insert_lsn() - '0/0' AS n")).rows[0].n);
  const [times, sizes] = [{}, {}];
  for (const waiting of [0, 256]) {
    const session = await loadPolicy('allow: [tool(search)]').storedSession(store);
    for (let n = 0; n < waiting; n++) {
      await session.send({ event: 'call', id: `${n}`, tool: 'mail', args: { text: noise(1000) } });
    }
    let serial = 0;
    const name = `beside ${waiting} requests of 1 kB`;
    sizes[name] = [];
    times[name] = async () => {
      const [before, start] = [await written(), performance.now()];
      for (let n = 0; n < EVENTS; n += 2) {
        const outcome = await session.run({ tool: 'search', args: { q: serial++ } }, ({ q }) => q);
        assert.equal(outcome.status, 'done');
      }
      const millis = (performance.now() - start) / EVENTS;
      sizes[name].push(((await written()) - before) / EVENTS / 1000);
      return millis;
    };
  }
  report('An event in PostgreSQL, in ms', await interleave(times, { rounds: 7, warmUp: 1 }));
  report("An event's part of the write-ahead log, in kB", sizes);
  await Promise.all([store.close(), client.end()]);
  await server.remove();
}

/** A hook in a home of its own. It gives its reply's text. */
function hookIn(home) {
  const cwd = join(home, 'work');
  mkdirSync(cwd, { recursive: true });
  const policy = join(home, 'policy.yaml');
  writeFileSync(policy, '{ extends: full-auto, ask: [tool(Write)] }');
  const words = ['hook', 'claude', '--policy', policy];
  let serial = 0;
  return (tool_name, tool_input) => {
    const call = { tool_use_id: `${serial++}`, tool_name, tool_input };
    const message = { hook_event_name: 'PreToolUse', session_id: 'bench', cwd, ...call };
    return new Promise((resolve, reject) => {
      const done = (error, reply) => (error ? reject(error) : resolve(reply));
      execFile(COMMAND, words, { env: { HOME: home } }, done).stdin.end(JSON.stringify(message));
    });
  };
}

async function inHooks() {
  const folder = mkdtempSync(join(tmpdir(), 'toolgate-bench-'));
  const contenders = {};
  for (const waiting of [0, 2]) {
    const hook = hookIn(join(folder, `${waiting}`));
    for (let n = 0; n < waiting; n++) {
      assert.match(await hook('Write', { file_path: `${n}`, content: noise(10e6) }), /"ask"/);
    }
    contenders[`beside ${waiting} requests of 10 MB`] = async () => {
      const start = performance.now();
      const reads = Array.from({ length: HOOKS }, () => hook('Read', { file_path: noise(8) }));
      for (const reply of await Promise.all(reads)) assert.doesNotMatch(reply, /"(deny|ask)"/);
      return performance.now() - start;
    };
  }
  const times = await interleave(contenders, { rounds: 7, warmUp: 1 });
  report(`${HOOKS} hooks at once, until the last has answered, in ms`, times);
  rmSync(folder, { recursive: true });
}

await inPostgres();
await inHooks();
await import('./calls.js');
