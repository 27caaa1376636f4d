// The Python host beside pycasbin and cedarpy.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { casbinRules, cedarData, cedarRules, policyOf } from '../engines/policies.js';
import { native } from '../native.js';
import { interleave, perRequest, report } from '../timing.js';
import { expected, probes, work } from '../work.js';

const ROUNDS = join(import.meta.dirname, '../python/rounds.py');
const ENGINES = {
  'toolgate, handle': ['toolgate_handle', policyOf],
  'toolgate, send': ['toolgate_send', policyOf],
  'toolgate, a wrapped call': ['toolgate_wrap', policyOf],
  'cedarpy, rules as data': ['cedarpy', cedarData],
  'cedarpy, a policy a rule': ['cedarpy', cedarRules],
  'pycasbin, FastEnforcer': ['pycasbin_fast', casbinRules],
  pycasbin: ['pycasbin', casbinRules],
};

function contenders(given, label) {
  return Object.entries(ENGINES).map(([name, [engine, rulesOf]]) => {
    const round = native('python/bin/python', rulesOf(given), given.requests, [ROUNDS, engine]);
    return [`${name} (${label})`, perRequest(name, round, expected(given))];
  });
}

/** In a new process. Python's own start is left out. */
function firstDecision(name, cache) {
  const [engine, rulesOf] = ENGINES[name];
  const given = work(50);
  const allowed = given.requests.find(({ tool }) => given.allowed.includes(tool));
  const input = `${JSON.stringify([rulesOf(given), [allowed]])}\n\n`;
  const python = join(import.meta.dirname, '../../../target/python/bin/python');
  return () => {
    const env = { ...process.env, TOOLGATE_CACHE: cache?.() };
    const round = JSON.parse(execFileSync(python, [ROUNDS, engine], { input, env }));
    assert.deepEqual(round.verdicts, [true], `${name} disagrees with the rules`);
    return round.since_start * 1000;
  };
}

const caches = mkdtempSync(join(tmpdir(), 'toolgate-bench-'));
const starts = {
  'toolgate, cold': firstDecision('toolgate, handle', () => mkdtempSync(join(caches, 'cold-'))),
  'toolgate, warm': firstDecision('toolgate, handle', () => join(caches, 'warm')),
  cedarpy: firstDecision('cedarpy, rules as data'),
  pycasbin: firstDecision('pycasbin'),
};
const times = await interleave(starts, { rounds: 11, warmUp: 1 });
rmSync(caches, { recursive: true });
report('In Python: import, load and first decision, in ms', times);

for (const probe of probes(work(50))) {
  for (const [, round] of contenders(probe)) await round();
}
const all = Object.fromEntries([50, 1000].flatMap((rules) => contenders(work(rules), rules)));
report('In Python: a decision (rules), in µs', await interleave(all, { rounds: 11, warmUp: 1 }));
process.exit();
