import type { Effect } from 'toolgate/slim';
import { visible } from '../text';
import { Badge } from '../ui/badge';
import type { Attempt } from './attempt';
import { Consequences, kindsByEffect } from './consequences';

const identity = ({ kind, target, span }: Effect) => JSON.stringify([kind, target, span]);

/** The call, split into what it does, with the parts that asked or were denied marked. */
export function Effects({ effects, consequences, decision, line }: Attempt) {
  const parts = decision.parts ?? [];
  const offending = new Set(parts.map(identity));
  const offends = (effect: Effect) => offending.has(identity(effect));
  const kinds = kindsByEffect(effects, consequences);
  // Using the tool at all, and a program's other words, matter only where something comes of them.
  const isPlain = ({ kind }: Effect) =>
    kind !== 'mention' && (kind !== 'tool' || effects.length === 1);
  return (
    <section class="stack tight" aria-label="Effects" data-tone={decision.decision}>
      <h3>What it does</h3>
      <div class="card">
        {line && effects.some(({ span }) => span) && <MarkedLine line={line} parts={parts} />}
        <ul class="list effects">
          {effects
            .filter((effect) => offends(effect) || kinds.has(effect) || isPlain(effect))
            .map((effect, index) => (
              <li key={index} class={offends(effect) ? 'offending' : undefined}>
                <span class="kind">{effect.kind}</span>
                <span class="mono grow">
                  {effect.target === undefined ? (
                    <i>not known until it runs</i>
                  ) : (
                    visible(effect.target)
                  )}
                </span>
                {offends(effect) && <Badge verdict={decision.decision} />}
                <span class="risk">{effect.risk} risk</span>
                <Consequences kinds={kinds.get(effect) ?? []} />
              </li>
            ))}
        </ul>
      </div>
    </section>
  );
}

/** Spans count UTF-8 bytes, and may nest or overlap. */
function MarkedLine({ line, parts }: { line: string; parts: Effect[] }) {
  const bytes = new TextEncoder().encode(line);
  const cut = (from: number, to?: number) =>
    visible(new TextDecoder().decode(bytes.subarray(from, to)));
  const spans = parts.flatMap(({ span }) => (span ? [span] : []));
  let done = 0;
  const pieces = spans
    .sort(([from, to], [otherFrom, otherTo]) => from - otherFrom || otherTo - to)
    .flatMap(([from, to]) => {
      if (to <= done) return [];
      const start = Math.max(from, done);
      const before = cut(done, start);
      done = to;
      return [before, <mark key={to}>{cut(start, to)}</mark>];
    });
  return (
    <p class="marked-line">
      {pieces}
      {cut(done)}
    </p>
  );
}
