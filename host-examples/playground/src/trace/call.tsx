// One decision as a row, which opens to all that is known of it.

import { Fragment, type RenderableProps } from 'preact';
import { useState } from 'preact/hooks';
import type { Danger } from 'toolgate/slim';
import { number, visible } from '../text';
import { Badge } from '../ui/badge';
import { Prose } from '../ui/prose';
import type { Row } from './messages';
import { causeOf } from './rows';

const DANGERS: Record<Danger, string> = {
  forbidden: 'A rule forbids it',
  destroy: 'Destroys work or data',
  reveal: 'Reveals a secret',
  deploy: 'Deploys or releases',
  system: 'Changes the machine',
  protected: 'Could change the gate',
  flagged: 'The policy flags it',
};

const TIME = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'long' });

export function Call({ row }: { row: Row }) {
  const { against, danger, isAfterStop, run, agent, file, line } = row;
  const cause = isAfterStop ? 'after the run’s stop' : causeOf(row);
  const place = [danger && DANGERS[danger], cause, run, agent, `${file}:${line}`];
  return (
    <Openable row={row} place={place.filter(Boolean).join(' · ')}>
      {against && (
        <span class="was">
          was <Badge verdict={against.decision} />
        </span>
      )}
    </Openable>
  );
}

/** One call that stands for `count` like ones. */
export function DangerousCall({ row, count }: { row: Row; count: number }) {
  return (
    <Openable row={row}>
      <span class="aside">
        {row.danger && DANGERS[row.danger]}
        {count > 1 && ` · ${number(count - 1)} more`}
      </span>
    </Openable>
  );
}

function Openable({ row, place, children }: RenderableProps<{ row: Row; place?: string }>) {
  // Arguments can be as long as a file, so they are laid out only when they are looked at.
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary class="call">
          <Badge verdict={row.decision} />
          <span class="grow">
            <span class="mono in-short">
              {row.tool && <span class="muted">{visible(row.tool)} </span>}
              {visible(row.summary)}
            </span>
            {place && <span class="place">{visible(place)}</span>}
          </span>
          {children}
        </summary>
        {isOpen && <InFull {...row} />}
      </details>
    </li>
  );
}

function InFull({ args, reason, rule, code, cwd, at, run, agent, file, line }: Row) {
  const time = new Date(at ?? Number.NaN);
  const facts = Object.entries({
    Rule: rule,
    Code: code,
    Folder: cwd,
    Time: Number.isNaN(time.getTime()) ? undefined : TIME.format(time),
    Run: run,
    Agent: agent,
    Place: `${file}, line ${line}`,
  }).filter(([, text]) => text);
  return (
    <div class="in-full stack tight">
      {reason && (
        <p>
          <Prose text={reason} />
        </p>
      )}
      {args.length > 0 && <Pairs kind="arguments mono" pairs={args} />}
      <Pairs kind="facts" pairs={facts} />
    </div>
  );
}

function Pairs({ kind, pairs }: { kind: string; pairs: [string, string | undefined][] }) {
  return (
    <dl class={kind}>
      {pairs.map(([name, text = ''], index) => (
        <Fragment key={index}>
          <dt>{visible(name)}</dt>
          <dd>{visible(text)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
