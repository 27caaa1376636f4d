// The test that stands for an attempt, and whether a policy has it already.

import { parseDocument } from 'yaml';
import { inline } from '../editor/append';
import { PLACE } from '../state/policy';
import { type Attempt, fieldsOf } from './attempt';

/** The test, as JSON text. */
export function asTest({ call, decision, stages }: Attempt): string {
  const fields = [fieldsOf(call)];
  // A test's session protects only the files that it is told of.
  if (stages.some((report) => report.stage === 'protected' && report.decision !== 'allow')) {
    fields.push(`"context":${JSON.stringify({ protected: PLACE.protected })}`);
  }
  fields.push(`"expect":"${decision.decision}"`);
  return `{${fields.join(',')}}`;
}

/** Whether one of the policy's tests expects the same of the same call, however it is written. */
export function hasTest(policy: string, test: string): boolean {
  const wanted = gistOf(read(inline(test)));
  const tests: Record<string, unknown>[] = read(policy)?.tests ?? [];
  return tests.some((written) => isSame(gistOf(written), wanted));
}

/** Integers are read as BigInts, so that two large ones stay apart. */
function read(yaml: string) {
  const document = parseDocument(yaml, { intAsBigInt: true, logLevel: 'silent' });
  // The engine has bounded the aliases of a policy that loaded.
  return document.errors.length ? {} : document.toJS({ maxAliasCount: -1 });
}

function gistOf({ server, tool, args, facts, context, expect }: Record<string, unknown>) {
  return { server, tool, args: args ?? {}, facts, context, expect };
}

function isSame(one: unknown, other: unknown): boolean {
  if (!one || !other || typeof one !== 'object' || typeof other !== 'object') return one === other;
  if (Array.isArray(one) !== Array.isArray(other)) return false;
  const [ours, theirs] = [Object.entries(one), new Map(Object.entries(other))];
  return ours.length === theirs.size && ours.every(([key, item]) => isSame(item, theirs.get(key)));
}
