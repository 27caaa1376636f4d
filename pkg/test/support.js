import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const TOOLS = `
tools:
  bash: { runs: command }
  read: { reads: path }
  write: { writes: path }
  search: { risk: low }
  refund: { risk: high }
`;

/** A folder with these files in it, which lasts until the test ends. */
export function folder(t, files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'toolgate-')));
  t.after(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

export function call(id, tool, args = {}) {
  return { event: 'call', id, tool, args };
}

/** An answer in two words, such as `deny deny_rule` or `error bad_event`. */
export function gist(answer) {
  return answer.error ? `error ${answer.error.code}` : `${answer.decision} ${answer.code}`;
}

export function neverRuns() {
  assert.fail('The tool ran.');
}

/** Runs a module in a process of its own, from where it can import `toolgate`, and gives its output. */
export function inProcess(source, { flags = [], input } = {}) {
  const options = { cwd: import.meta.dirname, input, encoding: 'utf8', timeout: 120_000 };
  return execFileSync(process.execPath, [...flags, '--input-type=module', '-e', source], options);
}

/** Skips a test that lacks a program, and says so. Under CI that is a failure. */
export function missing(what) {
  if (process.env.CI) throw new Error(`${what} is not installed.`);
  console.error(`SKIPPED: ${what} is not installed.`);
  return `${what} is not installed`;
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}
