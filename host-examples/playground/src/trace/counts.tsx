// The counts of a replay. Each is also a filter.

import { count, number, visible } from '../text';
import { Badge, VERDICTS } from '../ui/badge';
import type { Summary } from './messages';
import { filter, isEdited, narrow, rebase } from './replay';

export function ByVerdict({ tallies, report }: Summary) {
  const { verdict: chosen, cause } = filter.value;
  return (
    <fieldset class="verdicts" aria-label="Counts by verdict">
      {VERDICTS.map((verdict) => {
        const isOn = chosen === verdict && !cause;
        const sum = tallies.reduce((sum, it) => sum + (it.verdict === verdict ? it.count : 0), 0);
        const total = verdict === 'stop' ? (report.replay?.stopped.total ?? 0) : sum;
        return (
          <button
            key={verdict}
            type="button"
            data-tone={verdict}
            aria-pressed={isOn}
            onClick={() => narrow({ verdict: isOn ? undefined : verdict, cause: undefined })}
          >
            <b>{number(total)}</b> <Badge verdict={verdict} />
          </button>
        );
      })}
    </fieldset>
  );
}

export function ByRule({ tallies }: Summary) {
  const most = tallies[0]?.count ?? 1;
  return (
    <ul class="card causes" aria-label="Counts by rule">
      {tallies.map(({ verdict, cause, count }) => {
        const isOn = filter.value.verdict === verdict && filter.value.cause === cause;
        return (
          <li key={`${verdict} ${cause}`} data-tone={verdict}>
            <button
              type="button"
              class="cause"
              aria-pressed={isOn}
              onClick={() =>
                narrow(isOn ? { verdict: undefined, cause: undefined } : { verdict, cause })
              }
            >
              <Badge verdict={verdict} /> <span class="mono">{visible(cause)}</span>{' '}
              <span class="share" style={{ '--share': count / most }} />
              <b>{number(count)}</b>
            </button>
          </li>
        );
      })}
    </ul>
  );
}

export function Changes({ changes }: Summary) {
  if (!isEdited.value || !changes) {
    return <p class="changes muted">Edit the policy to see which of these verdicts change.</p>;
  }
  const { stricter, looser } = changes;
  const directions = Object.entries({ stricter, looser })
    .filter(([, total]) => total > 0)
    .map(([direction, total]) => `${number(total)} ${direction}`);
  return (
    <div class="changes edited row">
      <p class="grow" role="status">
        <b>Your edit changes {count(stricter + looser, 'verdict')}</b>
        {directions.length > 0 && `: ${directions.join(', ')}`}
      </p>
      <label>
        <input
          type="checkbox"
          checked={filter.value.onlyChanged ?? false}
          onChange={({ currentTarget }) => narrow({ onlyChanged: currentTarget.checked })}
        />{' '}
        Only these
      </label>
      <button type="button" class="link" onClick={rebase}>
        Compare from here
      </button>
    </div>
  );
}
