// The programs and folders that the packed package is tried in.

import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { missing } from '../../pkg/test/support.js';

export const root = join(import.meta.dirname, '../..');

/** An outer npm or cargo leaves settings that would point an inner one back at the checkout. */
const outer =
  /^(npm_(package|lifecycle|config_(local_prefix|loglevel))|NODE_TEST_CONTEXT|TOOLGATE_MODULE_DIR)/i;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !outer.test(name))),
  NO_COLOR: '1',
  DO_NOT_TRACK: '1',
  DENO_NO_UPDATE_CHECK: '1',
  NEXT_TELEMETRY_DISABLED: '1',
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_HIDE_BANNER: 'true',
};

/** Runs a program to its end, and gives what it printed. */
export function run(cwd, program, ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
  });
  if (status !== 0) throw error ?? new Error(`${program} ${args.join(' ')}\n${stdout}${stderr}`);
  return stdout.trim();
}

export function onPath(program) {
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, program));
  return places.find((place) => existsSync(place));
}

/** A runtime from conda-forge, kept in target/runtimes. Without micromamba, one on PATH will do. */
export function runtime(name, spec = name) {
  const [program, major] = name.split('-');
  const prefix = join(root, 'target/runtimes', name);
  const path = join(prefix, 'bin', program);
  if (!existsSync(path) && onPath('micromamba')) {
    // Another suite may be installing it too, so it gets its name only once it is whole.
    const own = `${prefix}.${process.pid}`;
    execFileSync('micromamba', ['create', '-q', '-y', '-p', own, '-c', 'conda-forge', spec]);
    if (!existsSync(prefix)) symlinkSync(own, prefix);
  }
  if (existsSync(path)) return { path };
  const fits = !major || process.version.startsWith(`v${major}.`);
  return fits && onPath(program) ? { path: onPath(program) } : { skip: missing(name) };
}

/** Starts a server that lasts until the test ends, and gives its first good answer to `url`. */
export async function serve(t, url, [program, ...args], options) {
  const server = spawn(program, args, { ...options, env: { ...env, ...options.env } });
  let output = '';
  for (const stream of [server.stdout, server.stderr]) {
    stream.on('data', (text) => {
      output += text;
    });
  }
  const ended = once(server, 'exit');
  t.after(() => server.kill('SIGKILL') && ended);
  for (let tries = 0; tries < 600 && server.exitCode === null; tries++) {
    const response = await fetch(url).catch(() => setTimeout(100));
    if (response?.ok) return response.text();
    if (response) break;
  }
  throw new Error(`${url} was not served.\n${output}`);
}
