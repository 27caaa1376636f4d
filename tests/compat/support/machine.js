// A user's home and project. A hook's store and the trust file hold absolute paths under checksums,
// so they are opened at the very place where the release wrote them.

import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export const MACHINE = '/tmp/toolgate-compat';
export const STATE = join(MACHINE, 'home/.local/state/toolgate');

/** Lays out the release's `machine` folder there, for as long as `work` takes. Linux only. */
export async function onMachine(release, work) {
  const lock = await takeLock();
  try {
    rmSync(MACHINE, { recursive: true, force: true });
    mkdirSync(MACHINE, { mode: 0o700 });
    cpSync(join(release, 'machine'), MACHINE, { recursive: true });
    return await work();
  } finally {
    rmSync(MACHINE, { recursive: true, force: true });
    lock.close();
  }
}

/** Two checkouts take turns. The name of an abstract socket is freed even if its process is killed. */
async function takeLock() {
  for (;;) {
    const lock = createServer().listen('\0toolgate-compat');
    try {
      await once(lock, 'listening');
      return lock;
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error;
      await setTimeout(100);
    }
  }
}

/** The requests that wait in the hook's store. */
export function pending(command) {
  return JSON.parse(runInProject(command, { args: ['pending', '--json'] }).stdout);
}

/**
 * Runs the command in the project. `input` is a list of JSON values, one for each line. The argument `$ID`
 * stands for the request of the waiting call with that id.
 */
export function runInProject(command, { args, input = [] }) {
  const request = (arg) =>
    pending(command).find(({ call }) => `$${call.id}` === arg)?.request ?? arg;
  return spawnSync(
    command,
    args.map((arg) => (arg.startsWith('$') ? request(arg) : arg)),
    {
      cwd: join(MACHINE, 'project'),
      env: { HOME: join(MACHINE, 'home'), PATH: '/usr/bin:/bin' },
      input: input.map((value) => `${JSON.stringify(value)}\n`).join(''),
      encoding: 'utf8',
    },
  );
}
