// A build of toolgate: this checkout's, or a release's when that is being recorded.

import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** `command` is the program, and `npm` the folder of the npm package. */
export async function loadBuild(command, npm) {
  const entry = (name) => import(pathToFileURL(join(npm, 'pkg/dist', name)));
  return {
    command,
    library: { ...(await entry('node.js')), ...(await entry('postgres.js')) },
    wasm: readFileSync(join(npm, 'pkg/dist/toolgate.wasm')),
  };
}

/** Runs a program that has to succeed, and gives what it printed. */
export function run(program, args, options = {}) {
  const ran = spawnSync(program, args, { encoding: 'utf8', ...options });
  if (ran.status !== 0) {
    throw ran.error ?? new Error(`${program} ${args.join(' ')}\n${ran.stdout}${ran.stderr}`);
  }
  return ran.stdout;
}

export const linesOf = (text) => text.split('\n').filter(Boolean);
export const jsonLines = (text) => linesOf(text).map((line) => JSON.parse(line));
export const read = (...path) => readFileSync(join(...path), 'utf8');

/** Each of a list under its number from 1, so that it is compared with the one in its place. */
export function numbered(name, items) {
  return Object.fromEntries(items.map((item, index) => [`${name} ${index + 1}`, item]));
}
