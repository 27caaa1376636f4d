// What a person wants to know first: how often they are asked, what is held, and how to be asked less.

import { useRef, useState } from 'preact/hooks';
import type { Suggestion } from 'toolgate/slim';
import { addTo } from '../editor/view';
import { isStale } from '../state/policy';
import { count, number, visible } from '../text';
import { Icon } from '../ui/icon';
import { DangerousCall } from './call';
import type { Summary } from './messages';
import { isEdited, showDangerous } from './replay';

const MAX_SUGGESTIONS = 5;

const ROUGHLY = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 });

/** Two digits, but never "100%" for less than all. */
function percent(part: number, whole: number): string {
  const share = ROUGHLY.format((100 * part) / whole);
  return share === '100' && part < whole ? 'over 99%' : `${share}%`;
}

export function Headline({ report, overview: { asked, denied, days }, changes }: Summary) {
  const stopped = report.replay?.stopped.total ?? 0;
  const before = isEdited.value && changes ? changes.askedBefore : asked;
  const daily = days > 1 ? `, or about ${ROUGHLY.format(asked / days)} a day of use` : '';
  return (
    <section class="headline" aria-labelledby="headline-title">
      <h4 id="headline-title">
        {asked
          ? `You would have been asked ${count(asked, 'time')}`
          : 'You would not have been asked'}
      </h4>
      <p class="muted">
        {asked > 0 &&
          `That is ${percent(asked, report.calls)} of ${count(report.calls, 'call')}${daily}. `}
        {before !== asked && `Before your edit, it was ${count(before, 'time')}. `}
        {denied ? count(denied, 'call') : 'No call'} would have been denied
        {stopped > 0 && `, and ${count(stopped, 'run')} stopped`}.
      </p>
    </section>
  );
}

export function Held({ overview: { asked, denied, dangerous }, held }: Summary) {
  // A stop can hold a dangerous call where nothing is asked or denied.
  if (!asked && !denied && !dangerous) return null;
  if (!dangerous) return <p class="muted">None of the held calls counts as dangerous.</p>;
  return (
    <section class="stack tight" aria-label="Dangerous calls">
      <div class="row spread">
        <h4>{count(dangerous, 'dangerous call')} would have been held</h4>
        <button type="button" class="link" onClick={showDangerous}>
          Show all
        </button>
      </div>
      <ul class="card calls">
        {held.map((group) => (
          <DangerousCall key={group.row.index} {...group} />
        ))}
      </ul>
    </section>
  );
}

export function Suggested({ overview: { asked, suggestions }, changes }: Summary) {
  const { allow, prompts } = suggestions;
  const section = useRef<HTMLElement>(null);
  // The next replay brings other suggestions. Until then, these say that they were added.
  const [added, setAdded] = useState<Suggestion[]>([]);
  if (!prompts && !added.length) return null;

  const add = (suggestion: Suggestion) => {
    // The button is about to go, and the keyboard should stay here.
    section.current?.focus({ preventScroll: true });
    if (added.includes(suggestion)) return;
    const rules = suggestion.rules.map((rule) => JSON.stringify(rule));
    if (addTo('allow', rules)) setAdded([...added, suggestion]);
  };
  const spared = isEdited.value && changes ? changes.askedBefore - asked : 0;
  const shown = allow.slice(0, MAX_SUGGESTIONS);
  const removed = shown.reduce((sum, suggestion) => sum + suggestion.prompts, 0);
  return (
    <section ref={section} class="stack tight suggested" aria-label="Suggested rules" tabIndex={-1}>
      {shown.length === 0 ? (
        <p class="muted">
          {prompts ? 'No rule is safe to suggest for these asks.' : 'No ask is left to remove.'}
        </p>
      ) : (
        <>
          <h4>
            {shown.length === 1 ? 'This rule' : 'These rules'} would remove {number(removed)} of{' '}
            {count(prompts, 'ask')}
          </h4>
          <ul class="card list">
            {shown.map((suggestion) => (
              <Offer
                key={suggestion.rules.join()}
                {...suggestion}
                isAdded={added.includes(suggestion)}
                onAdd={() => add(suggestion)}
              />
            ))}
          </ul>
          <p class="aside">
            Often asked is not the same as safe, so read a rule before you add it.
          </p>
        </>
      )}
      {added.length > 0 && spared > 0 && (
        <p class="changes edited" role="status">
          Your edit has removed {count(spared, 'ask')}.
        </p>
      )}
    </section>
  );
}

function Offer({
  rules,
  prompts,
  isAdded,
  onAdd,
}: Suggestion & { isAdded: boolean; onAdd: () => void }) {
  const patterns = visible(rules.join(', '));
  const verb = isAdded ? 'Added' : 'Allow';
  return (
    <li>
      <span class="mono grow">{patterns}</span> <span class="aside">{count(prompts, 'ask')}</span>{' '}
      <button
        type="button"
        aria-label={`${verb} ${patterns}`}
        aria-disabled={isAdded}
        disabled={isStale.value}
        onClick={onAdd}
      >
        <Icon name={isAdded ? 'allow' : 'plus'} />
        {verb}
      </button>
    </li>
  );
}
