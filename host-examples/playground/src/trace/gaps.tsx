// What the policy cannot judge in a log, each with its fix where there is one.

import type { Gap } from 'toolgate/slim';
import { isStale } from '../state/policy';
import { visible } from '../text';
import { Icon } from '../ui/icon';
import { Prose } from '../ui/prose';
import { addPrice, describeAsShell, removeCostCaps } from './fixes';
import { progress } from './replay';

/** More than this would push the figures out of sight, so the rest are folded. */
const MAX_OPEN = 3;

/** A gap is of the policy that was replayed, so its fix waits until that is the editor's. */
const isOutdated = (): boolean => isStale.value || progress.value !== undefined;

/** With no price, a cost cap holds calls that it would never have held. */
export function Unpriced({ gaps }: { gaps: Gap[] }) {
  const unpriced = gaps.filter(({ kind }) => kind === 'unpriced_model');
  if (!unpriced.length) return null;
  return (
    <section class="callout stack tight" data-tone="ask" aria-labelledby="unpriced-title">
      <h4 id="unpriced-title">This policy cannot judge this log</h4>
      {unpriced.map((gap) => (
        <PriceForm key={gap.name} {...gap} />
      ))}
      <div class="row spread">
        <p class="aside">
          Until each model has a price or the cap is gone, the figures below mislead.
        </p>
        <button type="button" disabled={isOutdated()} onClick={removeCostCaps}>
          Remove the cost cap
        </button>
      </div>
    </section>
  );
}

function PriceForm({ name, message }: Gap) {
  const submit = (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    addPrice(name, { input: Number(form.get('input')), output: Number(form.get('output')) });
  };
  return (
    <form
      class="stack tight"
      aria-label={`Price of ${visible(name) || 'a model with no name'}`}
      onSubmit={submit}
    >
      <p>
        <Prose text={message} />
      </p>
      <div class="row price">
        <span>Price of a million tokens:</span>
        {['input', 'output'].map((side) => (
          <label key={side}>
            {side} <input type="number" name={side} min="0" step="any" required />
          </label>
        ))}
        <button type="submit" class="primary" disabled={isOutdated()}>
          Add the price
        </button>
      </div>
    </form>
  );
}

export function OtherGaps({ gaps }: { gaps: Gap[] }) {
  const others = gaps.filter(({ kind }) => kind !== 'unpriced_model');
  if (!others.length) return null;
  const fixableFirst = [
    ...others.filter((gap) => gap.argument),
    ...others.filter((gap) => !gap.argument),
  ];
  const folded = fixableFirst.slice(MAX_OPEN);
  return (
    <section class="stack tight" aria-labelledby="gaps-title">
      <h4 id="gaps-title">What could not be judged</h4>
      <GapList gaps={fixableFirst.slice(0, MAX_OPEN)} />
      {folded.length > 0 && (
        <details class="more">
          <summary>{folded.length} more</summary>
          <GapList gaps={folded} />
        </details>
      )}
    </section>
  );
}

function GapList({ gaps }: { gaps: Gap[] }) {
  return (
    <ul class="card list gaps">
      {gaps.map(({ kind, name, message, argument }) => (
        <li key={`${kind} ${name}`}>
          <p class="grow">
            <Prose text={message} />
          </p>
          {argument && (
            <button
              type="button"
              disabled={isOutdated()}
              onClick={() => describeAsShell(name, argument)}
            >
              <Icon name="plus" />
              <span>
                Describe <span class="mono">{visible(name)}</span> as a shell
              </span>
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
