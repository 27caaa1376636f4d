import { number } from '../text';
import { Call } from './call';
import { PAGE_SIZE, type Page } from './messages';
import { filter, narrow } from './replay';

export function Calls({ rows, first, matches, dangerous }: Page & { dangerous: number }) {
  const page = first / PAGE_SIZE;
  const isLast = first + rows.length >= matches;
  return (
    <section class="stack tight" aria-label="Calls">
      <div class="row">
        <input
          type="search"
          class="grow"
          aria-label="Filter the calls"
          placeholder="Search calls, reasons and rules"
          value={filter.value.text}
          onInput={({ currentTarget }) => narrow({ text: currentTarget.value })}
        />
        {dangerous > 0 && (
          <label>
            <input
              id="only-dangerous"
              type="checkbox"
              checked={filter.value.onlyDangerous ?? false}
              onChange={({ currentTarget }) => narrow({ onlyDangerous: currentTarget.checked })}
            />{' '}
            Only dangerous
          </label>
        )}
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
        <ol class="card calls">
          {rows.map((row) => (
            <Call key={row.index} row={row} />
          ))}
        </ol>
      )}
    </section>
  );
}
