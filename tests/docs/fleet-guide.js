// What the guide to running a fleet has its reader save and run, and a database for that.

import assert from 'node:assert/strict';
import pg from 'pg';
import { programs, startPostgres } from '../../pkg/test/postgres-server.js';
import { blocks } from './manual.js';

export const GUIDE = 'docs/guides/fleet.md';

const blocksOf = (kind) => blocks.filter((it) => it.page === GUIDE && it.kind === kind);
const [policy] = blocksOf('yaml');
const [agent] = blocksOf('js');

export const STEPS = blocksOf('sh');
export const FILES = { 'policy.yaml': policy.text, 'agent.mjs': agent.text };

let starting;
let databases = 0;

/** Gives its URL. The server lasts as long as this process. */
export async function emptyDatabase() {
  assert.ok(programs, `${GUIDE} needs PostgreSQL to be installed.`);
  starting ??= startPostgres().then((server) => {
    process.on('exit', server.remove);
    return server;
  });
  const server = await starting;
  const name = `guide_${++databases}`;
  const admin = new pg.Client(server.url());
  await admin.connect();
  await admin.query(`CREATE DATABASE ${name}`);
  await admin.end();
  return server.url(name);
}
