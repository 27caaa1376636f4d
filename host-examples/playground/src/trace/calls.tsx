import type { TraceRow } from 'toolgate/slim';
import { number, visible } from '../text';
import { Badge } from '../ui/badge';
import { PAGE_SIZE, type Page } from './messages';
import { filter, narrow } from './replay';
import { causeOf } from './rows';

export function Calls({ rows, first, matches }: Page) {
  const page = first / PAGE_SIZE;
  const isLast = first + rows.length >= matches;
  return (
    <section class="stack tight" aria-label="Calls">
      <div class="row">
        <input
          type="search"
          class="grow"
          aria-label="Filter the calls"
          placeholder="Filter by tool, argument or run"
          value={filter.value.text}
          onInput={({ currentTarget }) => narrow({ text: currentTarget.value })}
        />
        <span class="muted" role="status">
          {matches
            ? `${number(first + 1)}–${number(first + rows.length)} of ${number(matches)}`
            : 'No matches'}
        </span>
        {matches > PAGE_SIZE && (
          <span class="row">
            <button
              type="button"
              aria-disabled={!page}
              onClick={() => narrow({ page: Math.max(page - 1, 0) })}
            >
              Previous
            </button>
            <button type="button" aria-disabled={isLast} onClick={() => narrow({ page: page + 1 })}>
              Next
            </button>
          </span>
        )}
      </div>
      {matches > 0 && (
        <ol class="card list calls">
          {rows.map((row, index) => (
            <Row key={first + index} {...row} />
          ))}
        </ol>
      )}
    </section>
  );
}

function Row(row: TraceRow) {
  const { decision, against, tool, summary, run, agent, file, line } = row;
  const place = [causeOf(row), run, agent, `${file}:${line}`].filter(Boolean).join(' · ');
  return (
    <li>
      <Badge verdict={decision} />
      <div class="grow">
        <p class="mono">
          {tool && <span class="muted">{visible(tool)} </span>}
          {visible(summary)}
        </p>
        <p class="place">{visible(place)}</p>
      </div>
      {against && (
        <span class="was">
          was <Badge verdict={against.decision} />
        </span>
      )}
    </li>
  );
}
