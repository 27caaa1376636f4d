// A wrapped tool on a real folder: each host must run the same calls, and log the same events and answers.

import assert from 'node:assert/strict';
import { linkSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadPolicyFile } from 'toolgate';
import { folder } from '../../pkg/test/support.js';
import { withoutPython } from '../python.js';
import { inPython, wrapInRust } from './hosts.js';

const POLICY = `
extends: cautious
tools: { bash: { runs: command } }
deny: [read(.env), write(.env)]
`;
const [YES, NO] = [{ approve: true }, { approve: false }];
const edit = (command) => ({ approve: true, args: { command } });

/** The workspace is reached through a link. `few`, `many` and `huge` hold files, and `links` holds links. */
function setUp(t) {
  const root = folder(t, { 'policy.yaml': POLICY, 'real/.env': '', 'real/a': '' });
  symlinkSync('real', join(root, 'ws'));
  const at = (path) => join(root, 'real', path);
  const fill = (name, count, make) => {
    mkdirSync(at(name));
    for (let n = 0; n < count; n++) make(at(`${name}/${n}.txt`));
  };
  for (const [name, count] of Object.entries({ few: 3, many: 600, huge: 12_000 })) {
    fill(name, count, (file) => linkSync(at('a'), file));
    symlinkSync('../secret', at(`${name}/secret.log`));
  }
  fill('links', 3000, (link) => symlinkSync('../a', link));
  const links = {
    secret: '.env',
    chain: 'few/secret.log',
    loop: 'loop',
    into: 'few',
    gone: 'none',
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, at(link));
  return ['policy.yaml', 'ws', 'log.jsonl'].map((name) => join(root, name));
}

async function wrapInNode([policy, workspace, log], cases) {
  let answer;
  const options = { id: 'parity', workspace, log, approver: () => answer };
  const bash = loadPolicyFile(policy)
    .session(options)
    .wrap('bash', (args) => args);
  const outcomes = [];
  for (const [command, given] of cases) {
    answer = given;
    outcomes.push(await bash({ command }).catch((error) => error.decision.code));
  }
  return outcomes;
}

/** Takes a log's events and answers, less the times and random ids and what is made from them. */
function takeLog(file) {
  const isSteady = (key) => !['at', 'id', 'request', 'hash', 'prev'].includes(key);
  const lines = readFileSync(file, 'utf8').trimEnd().split('\n');
  rmSync(file);
  return lines.map((line) => JSON.parse(line, (key, value) => (isSteady(key) ? value : undefined)));
}

test('links, large globs, asks and edits go alike through `wrap`', async (t) => {
  const places = setUp(t);
  const runs = (command, answer = NO) => [command, answer, { command }];
  const cases = [
    runs('echo hi'),
    runs('cat a gone into/0.txt'),
    ['cat chain', YES, 'deny_rule'],
    ['cat into/../secret', YES, 'deny_rule'],
    ['cat loop', NO, 'refused'],
    ...['few', 'many', 'huge'].flatMap((name) => [
      runs(`cat ${name}/*.txt`),
      [`cat ${name}/*`, YES, 'deny_rule'],
    ]),
    ['cat **/*.log', YES, 'deny_rule'],
    runs('ls -l links/*'),
    runs('cat links/*'),
    runs('touch into/new', YES),
    ['touch many/*.txt', NO, 'refused'],
    ['make', edit('cat many/1*.txt'), { command: 'cat many/1*.txt' }],
    ['make all', edit('cat many/s*'), 'deny_rule'],
    runs('make test', { approve: true, remember: 'session' }),
    runs('make test'),
    ...Array(4).fill(runs('cat a')),
  ];
  const expected = cases.map(([, , outcome]) => outcome);

  assert.deepEqual(await wrapInNode(places, cases), expected);
  const nodeLog = takeLog(places[2]);
  assert.deepEqual(wrapInRust(places, cases), expected);
  assert.deepEqual(takeLog(places[2]), nodeLog);
  assert.ok(nodeLog.some(({ event }) => Object.keys(event.links ?? {}).length >= 3000));
  assert.ok(nodeLog.some(({ event }) => event.digest));

  if (withoutPython) return;
  const [policy, workspace, log] = places;
  assert.deepEqual(inPython('wrap', [{ policy, workspace, log, cases }]), [expected]);
  assert.deepEqual(takeLog(log), nodeLog);
});
