// Counting and filtering the decisions of a replay.

import type { TraceRow } from 'toolgate/slim';
import { type Filter, PAGE_SIZE, type Page, type Tally } from './messages';

export const causeOf = ({ rule, code }: TraceRow): string => rule ?? code;

export function tally(rows: TraceRow[]): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const row of rows) {
    const [verdict, cause] = [row.decision, causeOf(row)];
    const entry = tallies.get(`${verdict} ${cause}`) ?? { verdict, cause, count: 0 };
    entry.count++;
    tallies.set(`${verdict} ${cause}`, entry);
  }
  return [...tallies.values()].sort((one, other) => other.count - one.count);
}

export function pageOf(
  rows: TraceRow[],
  { page, text, verdict, cause, onlyChanged }: Filter,
): Page {
  const sought = text.trim().toLowerCase();
  const matching = rows.filter(
    (row) =>
      (!verdict || row.decision === verdict) &&
      (!cause || causeOf(row) === cause) &&
      (!onlyChanged || row.against) &&
      (!sought || `${row.tool ?? ''} ${row.summary} ${row.run}`.toLowerCase().includes(sought)),
  );
  const lastPage = Math.max(Math.ceil(matching.length / PAGE_SIZE) - 1, 0);
  const first = Math.min(page, lastPage) * PAGE_SIZE;
  return { rows: matching.slice(first, first + PAGE_SIZE), first, matches: matching.length };
}
