// Which tools a turn's `hidden` patterns name. The core does the matching, so that what is withheld
// from the model is exactly what would be denied.

import { loadPolicy, type Policy } from '../policy.js';

/** A policy that denies the patterns last asked about, which seldom change. */
let latest: { key: string; policy: Policy } | undefined;

export function isHidden(
  patterns: string[] | undefined,
  { tool, server, alias }: { tool: string; server?: string; alias?: string },
): boolean {
  if (!patterns?.length) return false;
  const key = JSON.stringify(patterns);
  if (latest?.key !== key) {
    const tool_overrides = Object.fromEntries(patterns.map((pattern) => [pattern, false]));
    const policy = loadPolicy({ approval: { tool_overrides } });
    latest?.policy.close();
    latest = { key, policy };
  }
  return latest.policy.hidden(alias ? [tool, alias] : [tool], server).length > 0;
}
