// What comes of each part of a call, as `does(...)` knows it.

import type { Consequence, Effect } from 'toolgate/slim';

const MEANINGS: Record<string, string> = {
  query: 'only looks, and changes nothing',
  build: 'runs the project’s own code or tools',
  install: 'changes the project’s dependencies',
  record: 'changes the local repository, and can be undone',
  share: 'shows work to others',
  deploy: 'changes a live system, or releases',
  destroy: 'loses work or data for good',
  reveal: 'prints or sends a secret',
  system: 'changes the machine',
};

/**
 * The kinds that each effect has. A consequence names its effect by target and span, which several
 * can share: `mv src /tmp` reads and writes `src`, and it is the write that destroys.
 */
export function kindsByEffect(effects: Effect[], consequences: Consequence[]) {
  const kinds = new Map<Effect, Set<string>>();
  for (const { kind, target, span } of consequences) {
    const alike = effects.filter(
      (effect) => effect.target === target && String(effect.span) === String(span),
    );
    const owner = alike.find((effect) => !['read', 'mention'].includes(effect.kind)) ?? alike[0];
    if (owner) kinds.set(owner, new Set(kinds.get(owner)).add(kind));
  }
  return kinds;
}

export function Consequences({ kinds }: { kinds: Iterable<string> }) {
  return (
    <>
      {[...kinds].map((kind) => (
        <p key={kind} class="consequence muted" data-consequence={kind}>
          <code>does({kind})</code> {MEANINGS[kind]}
        </p>
      ))}
    </>
  );
}
