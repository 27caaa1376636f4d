// A PostgreSQL store that the release filled with the session `stored`, read and continued from Node.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../../../pkg/test/postgres-server.js';
import { jsonLines, linesOf, numbered, read, run } from '../support/build.js';

/** Calls `work` with the URL of a new database, which holds what `dump` does. */
export async function withDatabase(dump, work) {
  const server = await startPostgres();
  try {
    run('psql', ['-X', '-v', 'ON_ERROR_STOP=1', server.url()], { input: dump });
    return await work(server.url());
  } finally {
    server.remove();
  }
}

export function make({ library }, release) {
  return withDatabase('', async (url) => {
    const store = new library.PostgresStore(url);
    const [{ event, ...context }, ...events] = jsonLines(
      read(release, 'sessions/stored/before.jsonl'),
    );
    const session = await policyOf(library, release).storedSession(store, {
      ...context,
      localFiles: false,
    });
    for (const event of events) await session.handle(event);
    await store.close();
    const dump = run('pg_dump', ['--no-owner', '--no-privileges', url]);
    // Comments, settings and psql's own commands differ with the version of PostgreSQL.
    const kept = linesOf(dump).filter(
      (line) => !/^(--|SET (?!check_function_bodies)|\\(un)?restrict)/.test(line),
    );
    writeFileSync(join(release, 'recorded/postgres.sql'), `${kept.join('\n')}\n`);
  });
}

export function observe({ library }, release) {
  return withDatabase(read(release, 'recorded/postgres.sql'), async (url) => {
    const store = new library.PostgresStore(url);
    try {
      // Only this host passes the database's time along.
      const { now, ...record } = await store.session('stored');
      const held = {
        sessions: await store.sessions(),
        session: record,
        log: await store.log('stored'),
        pending: await store.pending(),
      };
      const session = await policyOf(library, release).resume(store, 'stored');
      const answers = [];
      for (const event of linesOf(read(release, 'sessions/stored/after.jsonl'))) {
        answers.push(JSON.parse(await session.handleJson(event)));
      }
      return summary(held, answers);
    } finally {
      await store.close();
    }
  });
}

/** What a host found in the store, and how the session went on. */
export function summary({ log, ...held }, answers) {
  return {
    ...held,
    tokens: held.pending.map((it) => it.request),
    hashes: log.map((line) => JSON.parse(line).hash),
    ...numbered('answer', answers),
  };
}

function policyOf(library, release) {
  return library.loadPolicy(read(release, 'sessions/stored/policy.yaml'));
}
