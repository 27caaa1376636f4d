import { loadPolicy } from 'toolgate';
import { watchMemory } from '../../soak/memory.js';
import { policyOf } from '../engines/policies.js';
import { loadWithResults } from '../engines/toolgate.js';
import { interleave, local, perRequest, report } from '../timing.js';
import { expected, work } from '../work.js';

const moduleBytes = watchMemory();
const given = work(50);
const verdicts = expected(given);
/** Each round is a thousand calls and their results. */
const session = () =>
  perRequest('toolgate', local(loadWithResults(given), given.requests), verdicts, 0);

const old = session();
await old();
const early = moduleBytes();
for (let round = 1; round < 500; round++) await old();
report("The module's memory, in MB", {
  'after 2,000 events of a session': [early / 1e6],
  'after a million': [moduleBytes() / 1e6],
});
const ages = { 'the first 2,000 events of a session': () => session()(), 'past a million': old };
report('A call and its result, in µs', await interleave(ages, { rounds: 41, warmUp: 0 }));

gc();
const before = process.memoryUsage.rss();
const policy = loadPolicy(policyOf(given));
const sessions = Array.from({ length: 100_000 }, (_, n) => {
  const idle = policy.session({ id: `session ${n}`, workspace: '/srv/work' });
  idle.handle({ event: 'call', id: 'a', ...given.requests[n % 1000] });
  idle.handle({ event: 'result', id: 'a', output: 'done' });
  return idle;
});
gc();
report(`${sessions.length.toLocaleString('en')} idle sessions, each after one call, in MB`, {
  'growth of the process': [(process.memoryUsage.rss() - before) / 1e6],
});
