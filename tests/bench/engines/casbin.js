import { newEnforcer, newModelFromString, StringAdapter } from 'casbin';

/** The first rule that matches decides, so casbin can stop there. */
export async function load({ denied, allowed, capped, cap, maxCalls, maxCost }) {
  const model = newModelFromString(`
[request_definition]
r = tool, amount, calls, cost
[policy_definition]
p = tool, cap, eft
[policy_effect]
e = priority(p.eft) || deny
[matchers]
m = r.tool == p.tool && r.amount <= p.cap && r.calls < ${maxCalls} && r.cost < ${maxCost}`);
  const rules = [
    ...denied.map((tool) => `p, ${tool}, Infinity, deny`),
    ...allowed.map((tool) => `p, ${tool}, Infinity, allow`),
    ...capped.map((tool) => `p, ${tool}, ${cap}, allow`),
  ];
  const enforcer = await newEnforcer(model, new StringAdapter(rules.join('\n')));
  let calls = 0;
  return ({ tool, args }) => enforcer.enforceSync(tool, args.amount, calls++, 0);
}
