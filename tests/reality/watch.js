// What a line really touches when bash runs it.

import assert from 'node:assert/strict';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { runJailed } from './jail.js';
import { Site } from './site.js';

/**
 * Only calls that succeed, each with the real path of the file that it opened. Each process has a
 * log of its own, since a shared one splits the calls that overlap.
 */
const STRACE = ['strace', '-ff', '--seccomp-bpf', '-qq', '-y', '-z', '-e', 'trace=/^(open|creat)'];
/** The files in which `sed -i` prepares its result. */
const TEMPORARY = /^sed\w{6}$/;

/** A test's `skip` option: why lines cannot be watched here, or false. Under CI it throws instead. */
export function cannotWatch() {
  const site = new Site();
  site.build({});
  const { status, error, stderr } = runJailed(site, [
    ...STRACE,
    '-o',
    join(site.top, 'log'),
    'true',
  ]);
  site.remove();
  if (status === 0) return false;
  const why = `it needs strace and bubblewrap (${error?.message ?? stderr.trim()})`;
  assert.ok(!process.env.CI, why);
  console.error(`SKIPPED: the gate was NOT compared with reality: ${why}`);
  return why;
}

/**
 * Runs the line, and returns each `{ kind, path }` that it read or wrote, by its real path.
 *
 * strace tells which files were opened. What was made, renamed, changed or removed shows in the
 * folder afterwards, where no link has to be followed to learn which entry it was.
 */
export function watch(site, line) {
  const before = site.entries();
  const calls = traced(site, line);
  const after = site.entries();

  const [read, written] = [new Set(), new Set()];
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    if (before.get(path) !== after.get(path)) written.add(path);
  }
  // Listing a folder is not reading what it holds.
  const isFolder = (path) => [before, after].some((all) => all.get(path)?.startsWith('folder'));
  // What a file that the line made holds was judged where it came from.
  const oldFiles = new Set(before.values());
  const wasThere = (path) => before.has(path) || oldFiles.has(after.get(path));
  for (const call of calls) {
    const path = call.match(/ = \d+<(\/.*?)(?: \(deleted\))?>/)?.[1];
    if (!path || !site.watches(path) || TEMPORARY.test(basename(path))) continue;
    if (/O_DIRECTORY|O_PATH/.test(call) || isFolder(path)) continue;
    if (/O_WRONLY|O_RDWR|^creat\(/.test(call)) written.add(path);
    else if (wasThere(path)) read.add(path);
  }
  return [
    ...[...read].map((path) => ({ kind: 'read', path })),
    ...[...written].map((path) => ({ kind: 'write', path })),
  ];
}

/** Runs the line, and returns strace's line for each file that it opened. */
function traced(site, line) {
  const logs = mkdtempSync(join(site.top, 'logs-'));
  const words = [...STRACE, '-o', join(logs, 'log'), 'bash', '-c', line];
  const { error, stderr } = runJailed(site, words);
  assert.ifError(error);
  const texts = readdirSync(logs).map((name) => readFileSync(join(logs, name), 'utf8'));
  assert.ok(texts.length > 0, `strace did not run: ${stderr}`);
  rmSync(logs, { recursive: true });
  return texts.flatMap((text) => text.split('\n'));
}
