// Holds this checkout to what each release gave. docs/upgrading.md says what is promised.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { programs } from '../../pkg/test/postgres-server.js';
import { missing } from '../../pkg/test/support.js';
import { frameworksNode } from '../frameworks/node.js';
import { onPath, root } from '../packaging/places.js';
import * as areas from './areas.js';
import { jsonLines, loadBuild, read, run } from './support/build.js';
import { breaks } from './support/compare.js';
import { MACHINE, onMachine } from './support/machine.js';
import { RELEASES, readRecorded } from './support/recorded.js';

const build = await loadBuild(join(root, 'target/release/toolgate'), root);
const rustHost = join(root, 'target/release/examples/resume');

const noSqlite = !onPath('sqlite3') && missing('sqlite3');
/** Why an area cannot be checked here. */
const skips = {
  commands: process.platform === 'linux' ? noSqlite : 'the recorded paths are those of Linux',
  postgres: !programs && missing('PostgreSQL'),
};

function assertHolds(released, now) {
  const found = breaks(released, now);
  if (found.length > 0) assert.fail(`This breaks the release:\n${found.join('\n')}`);
}

for (const [version, release] of Object.entries(RELEASES)) {
  for (const [name, { observe, comparable = (it) => it }] of Object.entries(areas)) {
    test(`${version}: ${name}`, { skip: skips[name] }, async () => {
      const now = await observe(build, release);
      assertHolds(comparable(readRecorded(release, name)), comparable(now));
    });
  }

  test(`${version}: its logs are judged again, with the same verdicts`, () => {
    for (const name of readdirSync(join(release, 'sessions'))) {
      const policy = join(release, 'sessions', name, 'policy.yaml');
      const log = join(release, 'recorded', `${name}.log.jsonl`);
      const { coverage } = JSON.parse(
        run(build.command, ['replay', policy, log, '--verify', '--json']),
      );
      const unexplained = coverage.causes.filter(({ cause }) => cause !== 'other_details');
      assert.deepEqual(unexplained, [], name);
      assert.equal(coverage.judged_again + coverage.chain_only, jsonLines(read(log)).length, name);
    }
  });

  test(`${version}: Rust goes on from the PostgreSQL store`, { skip: skips.postgres }, async () => {
    const [policy, input] = [
      join(release, 'sessions/stored/policy.yaml'),
      read(release, 'sessions/stored/after.jsonl'),
    ];
    await areas.postgres.withDatabase(read(release, 'recorded/postgres.sql'), (url) => {
      const [held, ...answers] = jsonLines(run(rustHost, [url, policy, 'stored'], { input }));
      assertHolds(readRecorded(release, 'postgres'), areas.postgres.summary(held, answers));
    });
  });

  test(`${version}: the Rust library reads the hook's SQLite store`, {
    skip: skips.commands,
  }, async () => {
    const recorded = readRecorded(release, 'commands');
    const [{ id, labels, seq }] = recorded.sessions.prints;
    await onMachine(release, () => {
      areas.commands.restoreState(release);
      const args = [areas.commands.STORE, join(MACHINE, 'project/toolgate.yaml'), id];
      const [{ session, log, pending }] = jsonLines(run(rustHost, args, { input: '' }));
      assertHolds({ labels, seq, pending: recorded.pending.prints }, { ...session, pending });
      assert.equal(JSON.parse(log[seq - 1]).hash, session.head);
    });
  });

  test(`${version}: its TypeScript programs compile and run`, (t) => {
    const out = join(root, 'target/compat', version);
    const flags =
      '--ignoreConfig --strict --skipLibCheck --module nodenext --target es2022 --types node';
    const sources = ['main.ts', 'adapters.ts', 'commonjs.cts', 'wire.ts'];
    const folder = join(release, 'typescript');
    const tsc = [join(root, 'node_modules/typescript/bin/tsc'), ...flags.split(' ')];
    run(process.execPath, [...tsc, '--rootDir', '.', '--outDir', out, ...sources], { cwd: folder });
    run(process.execPath, [join(out, 'main.js')]);
    run(process.execPath, [join(out, 'commonjs.cjs')]);
    const { path, skip } = frameworksNode();
    if (skip) t.skip(`the adapters were compiled, and not run: ${skip}`);
    else run(path, [join(out, 'adapters.js')]);
  });
}
