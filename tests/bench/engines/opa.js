import { readFileSync } from 'node:fs';
import opa from '@open-policy-agent/opa-wasm';

/** `cargo xtask bench` compiles policy.rego to this. */
const MODULE = new URL('../../../target/bench/policy.wasm', import.meta.url);

/** The rules are data, which OPA looks up by key. */
export function load({ denied, allowed, capped, cap, maxCalls, maxCost }) {
  const keyed = (tools, value) => Object.fromEntries(tools.map((tool) => [tool, value]));
  const policy = opa.loadPolicySync(readFileSync(MODULE));
  policy.setData({
    denied: keyed(denied, true),
    allowed: keyed(allowed, true),
    caps: keyed(capped, cap),
    max_calls: maxCalls,
    max_cost: maxCost,
  });
  let calls = 0;
  return ({ tool, args }) => policy.evaluate({ tool, args, calls: calls++, cost: 0 })[0].result;
}
