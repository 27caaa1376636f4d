// The edits to a policy that close a gap between it and a log.

import { parse } from 'yaml';
import { type Path, withEntry, withoutEntry } from '../editor/entries';
import { rewrite } from '../editor/view';
import { draft } from '../state/draft';
import { notice } from '../state/notice';

export function addPrice(model: string, price: { input: number; output: number }): void {
  // Only a glob can price a model that has no name.
  apply(withEntry(draft.policy.value, ['prices', model || '*'], price), 'prices');
}

export function describeAsShell(tool: string, argument: string): void {
  apply(withEntry(draft.policy.value, ['tools', tool, 'runs'], argument), 'tools');
}

export function removeCostCaps(): void {
  const caps = costCapsIn(draft.policy.value);
  let text = caps.length ? draft.policy.value : undefined;
  // From the last, so that taking a budget out does not renumber the ones still to go.
  for (const path of caps.toReversed()) text &&= withoutEntry(text, path);
  apply(text, 'guards` or `budgets');
}

function costCapsIn(text: string): Path[] {
  const { guards, budgets }: { guards?: object; budgets?: object[] } = parse(text) ?? {};
  const caps: Path[] = guards && 'max_total_cost' in guards ? [['guards', 'max_total_cost']] : [];
  for (const [index, budget] of (budgets ?? []).entries()) {
    if (!('cost' in budget)) continue;
    caps.push('tokens' in budget ? ['budgets', index, 'cost'] : ['budgets', index]);
  }
  return caps;
}

function apply(text: string | undefined, key: string): void {
  if (text === undefined) {
    notice.value = { text: `The page could not make this edit. Make it by hand, in \`${key}\`.` };
  } else {
    rewrite(text);
  }
}
