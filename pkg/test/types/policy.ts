// The top-level keys of a policy's literal are checked, `satisfies` checks the rest, and
// every other way to give a policy still compiles.

import {
  checkPolicy,
  type Layer,
  loadPolicy,
  type PolicyDocument,
  type PolicyInput,
  type PolicyParts,
  Registry,
} from 'toolgate';

const rule: PolicyParts.RuleDoc = { match: 'tool(refund)', when: { amount: { gt: 100 } } };
const typed: PolicyDocument = {
  extends: 'cautious',
  tools: { bash: { runs: 'command' }, refund: [{ risk: 'high' }] },
  ask: [rule],
  tests: [{ tool: 'refund', expect: 'ask' }],
};
loadPolicy(typed);
checkPolicy(typed);
new Registry().create(typed);
loadPolicy(['cautious', { deny: [] }, { policy: { ask: [rule] }, untrusted: true }]);

// @ts-expect-error The key is `deny`.
loadPolicy({ deni: ['tool(a)'] });
// @ts-expect-error A good key beside it does not hide it.
loadPolicy({ extends: 'cautious', deni: ['tool(a)'] });
// @ts-expect-error The key is `runs`.
loadPolicy({ tools: { bash: { risk: 'low', run: 'command' } } } satisfies PolicyDocument);
// @ts-expect-error The key is `reason`.
loadPolicy({ deny: [{ match: 'tool(a)', reson: 'No.' }] } satisfies PolicyDocument);
// @ts-expect-error The test is `gt`.
loadPolicy({ ask: [{ match: 'a', when: { n: { above: 1 } } }] } satisfies PolicyDocument);
// @ts-expect-error A layer is checked too.
loadPolicy(['cautious', { deny: [], alow: [] }]);
// @ts-expect-error So is one with a name.
loadPolicy([{ policy: { deny: [], alow: [] }, name: 'team' }]);
// @ts-expect-error The limit is a number.
loadPolicy({ guards: { max_total_cost: true } } satisfies PolicyDocument);
// @ts-expect-error A promise has to be awaited.
loadPolicy(Promise.resolve('cautious'));
// @ts-expect-error A `PolicyDocument` has its words checked as well.
({ tools: { refund: { risk: 'severe' } } }) satisfies PolicyDocument;
// @ts-expect-error And the keys that it needs.
({ limits: [{ match: 'tool(a)' }] }) satisfies PolicyDocument;

declare const record: Record<string, unknown>;
declare const input: PolicyInput;
declare const layers: Layer[];
declare const either: PolicyInput | Layer[];
const widened = {
  tools: { refund: { risk: 'high' } },
  limits: [{ match: 'tool(a)', max: 1, sum: 'amount' }],
};
const frozen = { deny: ['tool(a)'], tools: { bash: { runs: ['command'] } } } as const;
loadPolicy(record);
loadPolicy(input);
loadPolicy(layers);
loadPolicy(either);
loadPolicy(JSON.parse('{}'));
loadPolicy(widened);
loadPolicy(frozen);
loadPolicy({});
loadPolicy([record, widened, frozen, { policy: record }]);
loadPolicy({ ...record, tools: record, guards: record, deny: [record], name: undefined });

export function load<Given extends PolicyInput>(given: Given) {
  return loadPolicy(given);
}

declare const anything: unknown;
declare const loose: { list: unknown[]; thing: object; amount: string | boolean };
loadPolicy({ deny: anything });
loadPolicy({ deny: loose.list, tools: loose.thing, guards: { max_total_cost: loose.amount } });
loadPolicy({ deny: [anything, { match: anything }], tools: { refund: anything } });
loadPolicy(['cautious', { ask: anything }, { policy: { deny: anything }, untrusted: true }]);
// @ts-expect-error A loose value does not hide a misspelt key.
loadPolicy({ deny: anything, alow: anything });

export function loadRules<Rule, Base extends Record<string, unknown>>(rule: Rule, base: Base) {
  return [loadPolicy({ deny: rule, ask: [rule] }), loadPolicy({ ...base, deny: anything })];
}

// Finding faults is what `checkPolicy` is for, so it takes any object.
checkPolicy({ deni: [] });
