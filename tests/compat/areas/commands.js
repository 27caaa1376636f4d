// The command's exit codes and JSON, on a machine where the release's hook has been at work. The release ran
// `commands-before.jsonl`, which left an SQLite store and a trust file. `commands.jsonl` goes on from there.

import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { jsonLines, read, run } from '../support/build.js';
import { MACHINE, onMachine, pending, runInProject, STATE } from '../support/machine.js';

export const STORE = join(STATE, 'sessions.db');

export function make({ command }, release) {
  return onMachine(release, () => {
    // A session protects the program that started it, by its path.
    const installed = join(MACHINE, 'toolgate');
    cpSync(command, installed);
    for (const step of jsonLines(read(release, 'commands-before.jsonl'))) {
      const { status, stderr } = runInProject(installed, step);
      if (status !== 0) throw new Error(`${step.args.join(' ')}: ${stderr}`);
    }
    const pragma = (name) =>
      `PRAGMA ${name} = ${run('sqlite3', [STORE, `PRAGMA ${name}`]).trim()};\n`;
    const dump = run('sqlite3', [STORE, '.dump']) + pragma('user_version') + pragma('journal_mode');
    writeFileSync(join(release, 'recorded/sqlite.sql'), dump);
    cpSync(join(STATE, 'trusted'), join(release, 'recorded/trusted'), { recursive: true });
  });
}

/** Puts the store and the trust file back where the release left them. */
export function restoreState(release) {
  mkdirSync(STATE, { recursive: true, mode: 0o700 });
  run('sqlite3', ['-bail', STORE], { input: read(release, 'recorded/sqlite.sql') });
  cpSync(join(release, 'recorded/trusted'), join(STATE, 'trusted'), { recursive: true });
}

/** A step is `{ name, args, input }`. With `shape`, only the keys and types of what it prints count. */
export function observe({ command }, release) {
  return onMachine(release, () => {
    restoreState(release);
    const observed = { tokens: pending(command).map((it) => it.request) };
    for (const step of jsonLines(read(release, 'commands.jsonl'))) {
      const { status, stdout } = runInProject(command, step);
      const printed = /^[[{]/.test(stdout) ? json(stdout) : { isSilent: stdout === '' };
      observed[step.name] = { exit: status, [step.shape ? 'shape' : 'prints']: printed };
    }
    return observed;
  });
}

function json(text) {
  try {
    return JSON.parse(text);
  } catch {
    return { ...jsonLines(text) };
  }
}
