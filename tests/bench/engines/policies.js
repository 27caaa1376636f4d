// The rules in the languages that more than one engine reads.

export function policyOf({ denied, allowed, capped, cap, maxCalls, maxCost }) {
  return [
    'deny:',
    ...denied.map((tool) => `  - tool(${tool})`),
    'allow:',
    ...allowed.map((tool) => `  - tool(${tool})`),
    ...capped.map((tool) => `  - { match: tool(${tool}), when: { amount: { lte: ${cap} } } }`),
    `guards: { max_tool_calls_per_step: ${maxCalls}, max_total_cost: ${maxCost} }`,
  ].join('\n');
}

const cedarLimits = ({ maxCalls, maxCost }) =>
  `forbid(principal, action, resource)
   when { context.calls >= ${maxCalls} || context.cost >= ${maxCost} };`;

/** One Cedar policy for each rule. */
export function cedarRules(work) {
  const on = (tool) => `(principal, action, resource == Tool::"${tool}")`;
  const policies = [
    ...work.denied.map((tool) => `forbid${on(tool)};`),
    ...work.allowed.map((tool) => `permit${on(tool)};`),
    ...work.capped.map((tool) => `permit${on(tool)} when { context.amount <= ${work.cap} };`),
    cedarLimits(work),
  ];
  return { policies: policies.join('\n'), entities: [] };
}

/** One for each kind of rule, with the tools as entities in groups. */
export function cedarData(work) {
  const on = (group) => `(principal, action, resource in Group::"${group}")`;
  const policies = [
    `forbid${on('denied')};`,
    `permit${on('allowed')};`,
    `permit${on('capped')} when { context.amount <= ${work.cap} };`,
    cedarLimits(work),
  ];
  const groups = ['denied', 'allowed', 'capped'];
  const entities = [...new Set(groups.flatMap((group) => work[group]))].map((id) => ({
    uid: { type: 'Tool', id },
    attrs: {},
    parents: groups.filter((it) => work[it].includes(id)).map((it) => ({ type: 'Group', id: it })),
  }));
  return { policies: policies.join('\n'), entities };
}

/** The first rule that matches decides, so casbin can stop there. */
export function casbinRules({ denied, allowed, capped, cap, maxCalls, maxCost }) {
  const model = `
[request_definition]
r = tool, amount, calls, cost
[policy_definition]
p = tool, cap, eft
[policy_effect]
e = priority(p.eft) || deny
[matchers]
m = r.tool == p.tool && r.amount <= p.cap && r.calls < ${maxCalls} && r.cost < ${maxCost}`;
  const rules = [
    ...denied.map((tool) => [tool, 'Infinity', 'deny']),
    ...allowed.map((tool) => [tool, 'Infinity', 'allow']),
    ...capped.map((tool) => [tool, String(cap), 'allow']),
  ];
  return { model, rules };
}
