// The work that every engine is given, in no engine's terms.

import { Random } from '../parity/random.js';

const REQUESTS = 1000;

/**
 * A fifth of the rules deny a tool, three fifths allow one, and a fifth allow one up to an amount.
 * The limits are checked on each request, and are too wide to be reached.
 */
export function work(rules) {
  const tools = (kind, share) => Array.from({ length: rules * share }, (_, n) => `${kind}_${n}`);
  const [denied, allowed, capped] = [tools('drop', 0.2), tools('get', 0.6), tools('pay', 0.2)];
  const named = [...denied, ...allowed, ...capped, ...tools('unlisted', 0.1)];
  const rng = new Random(rules);
  const requests = Array.from({ length: REQUESTS }, (_, n) => ({
    tool: rng.pick(named),
    args: { order: `A-${n}`, amount: rng.below(200) },
  }));
  return { denied, allowed, capped, cap: 100, maxCalls: 1e9, maxCost: 1e6, requests };
}

/** Changes to the work under which a deny or a limit decides, to show that no engine leaves them out. */
export function probes(given) {
  return [{ allowed: [...given.allowed, ...given.denied] }, { maxCalls: 0 }, { maxCost: 0 }].map(
    (change) => ({ ...given, ...change }),
  );
}

/** Whether each request should go ahead without a person. */
export function expected({ denied, allowed, capped, cap, maxCalls, maxCost, requests }) {
  const isAllowed = ({ tool, args }) =>
    allowed.includes(tool) || (capped.includes(tool) && args.amount <= cap);
  return requests.map(
    (it) => maxCalls > 0 && maxCost > 0 && !denied.includes(it.tool) && isAllowed(it),
  );
}
