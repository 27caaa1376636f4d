import { setFlagsFromString } from 'node:v8';
import * as casbin from '../engines/casbin.js';
import * as cedar from '../engines/cedar.js';
import * as opa from '../engines/opa.js';
import { cedarData, cedarRules, policyOf } from '../engines/policies.js';
import * as toolgate from '../engines/toolgate.js';
import { native } from '../native.js';
import { awaited, interleave, local, perRequest, report } from '../timing.js';
import { expected, probes, work } from '../work.js';

const CEDAR = 'bench/release/cedar-bench';

// Node 20 aborts when it has inlined a call into cedar-wasm and then deoptimises it.
setFlagsFromString('--no-turbo-inline-js-wasm-calls');

async function contenders(given, label) {
  const { requests } = given;
  const rounds = {
    'Node: toolgate, handle': local(toolgate.load(given), requests),
    'Node: toolgate, send': awaited(toolgate.loadForSend(given), requests),
    'Node: toolgate, a call and its result': local(toolgate.loadWithResults(given), requests),
    'Node: opa-wasm': local(opa.load(given), requests),
    'Node: cedar-wasm, a policy a rule': local(cedar.load(given), requests),
    'Node: cedar-wasm, rules as data': local(cedar.loadAsData(given), requests),
    'Node: casbin': local(await casbin.load(given), requests),
    'Rust: toolgate': native('release/examples/bench', policyOf(given), requests),
    'Rust: cedar-policy, a policy a rule': native(CEDAR, cedarRules(given), requests),
    'Rust: cedar-policy, rules as data': native(CEDAR, cedarData(given), requests),
  };
  const verdicts = expected(given);
  return Object.entries(rounds).map(([name, round]) => [
    `${name} (${label})`,
    perRequest(name, round, verdicts),
  ]);
}

for (const probe of probes(work(50))) {
  for (const [, round] of await contenders(probe)) await round();
}
const sizes = await Promise.all([50, 1000].map((rules) => contenders(work(rules), rules)));
const all = Object.fromEntries(sizes.flat());
report('A decision (rules), in µs', await interleave(all, { rounds: 11, warmUp: 1 }));
process.exit();
