// Finds things in the policy's text.

import type { Text } from '@codemirror/state';
import type { Decision, Location } from 'toolgate/slim';
import { isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { FILE } from '../state/policy';

/** The engine counts characters, and the editor UTF-16 units. */
export function rangeOf(doc: Text, { line, column, length }: Location) {
  const start = doc.line(Math.min(Math.max(line, 1), doc.lines)).from;
  const advance = (offset: number, characters: number) => {
    const ahead = [...doc.sliceString(offset, offset + 2 * characters)];
    return offset + ahead.slice(0, characters).join('').length;
  };
  const from = advance(start, Math.max(column - 1, 0));
  return { from, to: advance(from, length) };
}

/** Where `word` first stands outside the tests: as a key, or else as a value or an item of a list. */
function find(text: string, word: string, asKey: boolean): Location | undefined {
  const lineCounter = new LineCounter();
  let found: Location | undefined;
  visit(parseDocument(text, { lineCounter }), {
    Pair: (_, { key }) => (isScalar(key) && key.value === 'tests' ? visit.SKIP : undefined),
    Scalar(role, { value, range }) {
      if (value !== word || !range || (role === 'key') !== asKey) return;
      const [from, to] = range;
      const { line, col } = lineCounter.linePos(from);
      const column = [...text.slice(from - col + 1, from)].length + 1;
      found = { file: FILE, line, column, length: to - from };
      return visit.BREAK;
    },
  });
  return found;
}

/** The keys behind the codes that name no rule. A policy that omits the first may inherit it. */
const KEYS: Partial<Record<Decision['code'], string[]>> = {
  risk_threshold: ['risk_threshold', 'extends'],
  below_threshold: ['risk_threshold', 'extends'],
  auto_approve: ['auto_approve', 'extends'],
  tool_override: ['tool_overrides'],
  requires_approval: ['requires_approval'],
  denylist: ['tool_denylist'],
  allowlist: ['tool_allowlist'],
  write_approval: ['require_approval_for_writes'],
  apply_approval: ['require_approval_for_apply', 'extends'],
  explanation_required: ['explanation'],
  one_call_per_turn: ['explanation'],
};

/** Where the rule or setting behind a decision is written, if anywhere. */
export function causeOf(text: string, decision: Decision, rule?: Location): Location | undefined {
  // A shipped set's rule is not in the editor, but the set's name is.
  if (rule)
    return rule.file === FILE ? rule : (find(text, rule.file.replace(/^use: /, ''), false) ?? rule);
  const keys = decision.limit ? [decision.limit.setting] : (KEYS[decision.code] ?? []);
  return keys.map((key) => find(text, key, true)).find(Boolean);
}
