import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Decision, Resolution } from 'toolgate/slim';
import { number, visible } from '../text';
import { Badge } from '../ui/badge';
import { Prose } from '../ui/prose';
import type { Step } from './host';
import { isAtEnd, reply, run } from './player';

export function Timeline({ steps }: { steps: Step[] }) {
  const box = useRef<HTMLDivElement>(null);
  const last = steps.at(-1);
  useLayoutEffect(() => box.current?.scrollTo({ top: box.current.scrollHeight }), [last]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to scroll it.
    <div class="card timeline" ref={box} role="log" aria-label="Timeline" tabIndex={0}>
      {!last && <p class="empty">Press Play to run this agent under your policy.</p>}
      <ol class="list">
        {steps.map((step, index) => (
          <Line key={index} {...step} />
        ))}
      </ol>
      {last &&
        isAtEnd.value &&
        (run.value.awaits ? <Ask {...last.decision} /> : <Ending {...last} />)}
    </div>
  );
}

function Line({ agent, kind, text, decision, notes }: Step) {
  return (
    <li data-kind={kind} data-code={decision.code} data-tone={decision.decision}>
      <Badge verdict={decision.decision} />
      <div class="grow">
        <p>
          <span class="kind">{kind}</span> <span class="mono">{visible(text)}</span>
          {agent !== 'root' && <span class="muted by"> by {agent}</span>}
        </p>
        {decision.decision !== 'allow' && (
          <p>
            <Prose text={decision.reason} />
          </p>
        )}
        {notes.map((note) => (
          <p key={note} class="muted">
            <Prose text={note} />
          </p>
        ))}
        {decision.warning && (
          <p class="warning">
            Warning: <Prose text={decision.warning} />
          </p>
        )}
      </div>
    </li>
  );
}

function Ask({ role, remember, limit, code }: Decision) {
  const choices: [string, Resolution][] = [['Approve', { approve: true }]];
  if (remember) {
    choices.push([
      `Always allow ${visible(remember.join(', '))}`,
      { approve: true, remember: 'session' },
    ]);
  }
  if (limit && (code === 'cost_limit' || code === 'token_limit')) {
    const raised = Math.ceil(limit.observed * 2);
    const budget = code === 'cost_limit' ? { cost: raised } : { tokens: raised };
    choices.push([`Raise the budget to ${number(raised)}`, { approve: true, budget }]);
  }
  choices.push(['Refuse', { approve: false }]);
  const answer = (resolution: Resolution) => {
    // These buttons are about to go, and the keyboard should not go with them.
    document.getElementById('play')?.focus({ preventScroll: true });
    reply({ ...resolution, role });
  };
  return (
    <fieldset class="callout asking" data-tone="ask" aria-label="Your answer">
      <b>The agent is waiting for you{role && `, as ${visible(role)}`}.</b>
      <div class="row">
        {choices.map(([label, resolution]) => (
          <button key={label} type="button" onClick={() => answer(resolution)}>
            {label}
          </button>
        ))}
      </div>
    </fieldset>
  );
}

function Ending({ decision }: Step) {
  return (
    <p class="ending">
      {decision.decision === 'stop' ? 'The gate halted the agent.' : 'The agent finished.'} Edit the
      policy to see this run change.
    </p>
  );
}
