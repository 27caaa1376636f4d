// The release's policies load, keep their settings, and pass their own tests.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';

export function observe({ library }, release) {
  const observed = { shipped: Object.keys(library.shippedPolicies()) };
  for (const file of readdirSync(join(release, 'policies'))) {
    const policy = library.loadPolicyFile(join(release, 'policies', file));
    observed[file] = policy.profile;
    for (const { name, failure } of policy.test())
      observed[`${file}: ${name}`] = failure ?? 'passes';
  }
  return observed;
}
