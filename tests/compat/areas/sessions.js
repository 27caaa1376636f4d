// Snapshots and audit logs. Each folder of the release's `sessions` has a policy, the events `before` the
// upgrade, and events `after` it whose answers show what the session has kept.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { jsonLines, linesOf, numbered, read, run } from '../support/build.js';

export function make({ command }, release) {
  for (const name of readdirSync(join(release, 'sessions'))) {
    const folder = join(release, 'sessions', name);
    const [snapshot, log] = filesOf(release, name);
    const args = ['eval', join(folder, 'policy.yaml'), '--snapshot', snapshot, '--log', log];
    run(command, args, { input: read(folder, 'before.jsonl') });
  }
}

export function observe(build, release) {
  const observed = {};
  for (const name of readdirSync(join(release, 'sessions'))) {
    const found = observeOne(build, join(release, 'sessions', name), filesOf(release, name));
    for (const [key, value] of Object.entries(found)) observed[`${name}: ${key}`] = value;
  }
  return observed;
}

/**
 * Format 2 names meters and approvals by digests, where format 1 went by their rules' words. So snapshots are
 * compared without those names and the format's number. The answers show that each name has found its rule.
 */
export function comparable(observed) {
  const unnamed = (key, value) => {
    if (key === 'snapshot' && typeof value === 'number') return 0;
    if (key === 'meters') return Object.values(value).sort(byText);
    if (key === 'lifted') return value.map(() => 0);
    if (key === 'shown') return value.map((concern) => ({ ...concern, key: 0 }));
    if (key === 'charges') return value.map((charge) => charge.map(withoutKey));
    return value;
  };
  return JSON.parse(JSON.stringify(observed), unnamed);
}

const byText = (a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b));
const withoutKey = (part) => (typeof part === 'object' ? { ...part, key: '' } : part);

function filesOf(release, name) {
  return ['snapshot.json', 'log.jsonl'].map((end) => join(release, 'recorded', `${name}.${end}`));
}

function observeOne({ command, library }, folder, [snapshot, log]) {
  const [policyFile, after] = [join(folder, 'policy.yaml'), read(folder, 'after.jsonl')];
  const policy = library.loadPolicy(read(policyFile));

  const newLines = [];
  const opened = policy.restore(read(snapshot), { log: (line) => newLines.push(line) });
  const kept = { status: opened.status(), 'saved again': JSON.parse(opened.snapshot()) };
  const inNode = linesOf(after).map((event) => JSON.parse(opened.handleJson(event)));
  const inRust = jsonLines(
    run(command, ['eval', policyFile, '--restore', snapshot], { input: after }),
  );

  const fresh = policy.session();
  for (const event of linesOf(read(folder, 'before.jsonl'))) fresh.handleJson(event);

  const verify = (lines) => {
    const reader = new library.TraceReader(policy, { verify: true });
    reader.feed(lines.join('\n'));
    const { failed, faults } = reader.finish().verification;
    return { failed, lines: faults.map((fault) => fault.line).join() };
  };
  const lines = linesOf(read(log));
  return {
    ...kept,
    ...numbered('Node answers', inNode),
    ...numbered('Rust answers', inRust),
    'a new snapshot': { shape: JSON.parse(fresh.snapshot()) },
    'a new line of the log': { shape: JSON.parse(newLines[0]) },
    'the log': verify(lines),
    'the log, continued': verify([...lines, ...newLines]),
    'the log without a line': verify(lines.toSpliced(1, 1)),
    'the log with a changed line': verify(
      lines.with(1, lines[1].replace('"answer":', '"answer": ')),
    ),
  };
}
