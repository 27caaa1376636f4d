// A PostgreSQL server of the tests' own, on loopback.

import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { freePort } from './support.js';

const DEBIAN = '/usr/lib/postgresql';

/** The folder of PostgreSQL's programs, if they are installed. */
export const programs = [
  ...process.env.PATH.split(delimiter),
  ...(existsSync(DEBIAN) ? readdirSync(DEBIAN) : []).map((version) => join(DEBIAN, version, 'bin')),
].find((place) => existsSync(join(place, 'initdb')));

export async function startPostgres() {
  const data = mkdtempSync(join(tmpdir(), 'toolgate-postgres-'));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(data, user.uid, user.gid);
  const run = (program, ...args) =>
    execFileSync(join(programs, program), ['-D', data, ...args], { ...user, cwd: data });

  const port = await freePort();
  const settings = `-h 127.0.0.1 -p ${port} -c unix_socket_directories=''`;
  const server = {
    url: (database = 'postgres') => `postgres://toolgate@127.0.0.1:${port}/${database}`,
    start: () => run('pg_ctl', 'start', '-w', '-l', join(data, 'server.log'), '-o', settings),
    crash: () => run('pg_ctl', 'stop', '-m', 'immediate'),
    remove() {
      if (existsSync(join(data, 'postmaster.pid'))) server.crash();
      rmSync(data, { recursive: true });
    },
  };
  run('initdb', '-U', 'toolgate', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync');
  server.start();
  return server;
}
