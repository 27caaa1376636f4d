import { newEnforcer, newModelFromString, StringAdapter } from 'casbin';
import { casbinRules } from './policies.js';

export async function load(work) {
  const { model, rules } = casbinRules(work);
  const lines = rules.map((rule) => ['p', ...rule].join(', ')).join('\n');
  const enforcer = await newEnforcer(newModelFromString(model), new StringAdapter(lines));
  let calls = 0;
  return ({ tool, args }) => enforcer.enforceSync(tool, args.amount, calls++, 0);
}
