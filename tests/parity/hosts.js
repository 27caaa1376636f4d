// The Rust and Python hosts, each in a process of its own, and the comparison of two hosts' answers.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PYTHON } from '../python.js';

export const root = join(import.meta.dirname, '../..');
export const command = process.env.TOOLGATE_BIN ?? join(root, 'target/release/toolgate');
assert.ok(existsSync(command), `${command} is not there. Run \`cargo xtask build\` first.`);

/** The lines that `toolgate eval` prints. Latin-1 keeps each byte apart, whatever it encodes. */
export function evalInRust(policy, events, ...options) {
  const input = Buffer.from(events.map((event) => `${event}\n`).join(''));
  const output = execFileSync(command, ['eval', policy, ...options], { input, maxBuffer: 1 << 29 });
  return output.toString('latin1').split('\n').slice(0, -1);
}

/** What `toolgate explain` finds for a command, with the disk as it is. */
export function explainInRust(policy, workspace, line) {
  const words = ['explain', policy, '--json', '--workspace', workspace, line];
  return JSON.parse(execFileSync(command, words, { maxBuffer: 1 << 29 }));
}

/** What a wrapped shell gives for each command and its approver's answer: its output, or a denial's code. */
export function wrapInRust([policy, workspace, log], cases) {
  const input = cases.map(([line, answer]) => `${JSON.stringify([line, answer])}\n`).join('');
  const program = join(root, 'target/release/examples/wrap');
  const output = execFileSync(program, [policy, workspace, log], { input, encoding: 'utf8' });
  return output.trimEnd().split('\n').map(JSON.parse);
}

/** What the function of this name in python_host.py gives for each set of arguments. */
export function inPython(name, jobs) {
  const input = jobs.map((job) => `${JSON.stringify(job)}\n`).join('');
  const program = join(import.meta.dirname, 'python_host.py');
  const output = execFileSync(PYTHON, [program, name], { input, maxBuffer: 1 << 29 });
  return output.toString().trimEnd().split('\n').map(JSON.parse);
}

export function evalInNode(session, events) {
  return events.map((event) => Buffer.from(session.handleJson(event)).toString('latin1'));
}

export function assertSame(actual, expected, events, where) {
  const first = events.findIndex((_, n) => actual[n] !== expected[n]);
  if (first >= 0) {
    assert.fail(`${where}, event ${first}: ${events[first]}\n${actual[first]}\n${expected[first]}`);
  }
  assert.deepEqual([actual.length, expected.length], [events.length, events.length], where);
}
