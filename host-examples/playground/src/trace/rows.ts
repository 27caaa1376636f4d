// Counting and filtering the decisions of a replay.

import type { HeldCalls, StoppedRun, TraceRow, Verdict } from 'toolgate/slim';
import {
  type Changes,
  type Filter,
  PAGE_SIZE,
  type Page,
  type Row,
  type Summary,
  type Tally,
} from './messages';

const STRICTNESS: Record<Verdict, number> = { allow: 0, ask: 1, deny: 2, stop: 3 };

export const causeOf = ({ rule, code }: TraceRow): string => rule ?? code;

const placeOf = ({ run, file, line, summary }: TraceRow) => `${run}\n${file}\n${line}\n${summary}`;

/** The report's examples lack their arguments, which the rows have. */
export function rowsOfExamples(rows: Row[], groups: HeldCalls[]): Summary['held'] {
  const dangerous = new Map(rows.filter((row) => row.danger).map((row) => [placeOf(row), row]));
  return groups.flatMap(({ example, count }) => {
    const row = dangerous.get(placeOf(example));
    return row ? { row, count } : [];
  });
}

/** A stopped run is read to its end, but it is stopped once. `stops` has each run's first stop. */
export function markAfterStops(rows: Row[], stops: StoppedRun[]): void {
  const firstStops = new Set(stops.map(({ at }) => placeOf(at)));
  for (const row of rows) {
    if (row.decision === 'stop') row.isAfterStop = !firstStops.delete(placeOf(row));
  }
}

/** A stop that the edit brings or lifts is one change for its run, however many calls follow it. */
export function markChanges(rows: Row[]): Changes {
  const changes = { stricter: 0, looser: 0, askedBefore: 0 };
  const runsWithChangedStop = new Set<string>();
  for (const row of rows) {
    const before = row.against?.decision ?? row.decision;
    if (before === 'ask' && row.tool) changes.askedBefore++;
    if (before === row.decision) continue;
    if (before === 'stop' || row.decision === 'stop') {
      if (runsWithChangedStop.has(row.run)) continue;
      runsWithChangedStop.add(row.run);
    }
    row.isChange = true;
    changes[STRICTNESS[row.decision] > STRICTNESS[before] ? 'stricter' : 'looser']++;
  }
  return changes;
}

export function tally(rows: Row[]): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const row of rows) {
    if (row.isAfterStop) continue;
    const [verdict, cause] = [row.decision, causeOf(row)];
    const entry = tallies.get(`${verdict} ${cause}`) ?? { verdict, cause, count: 0 };
    entry.count++;
    tallies.set(`${verdict} ${cause}`, entry);
  }
  return [...tallies.values()].sort((one, other) => other.count - one.count);
}

export function pageOf(rows: Row[], filter: Filter): Page {
  const { page, text, verdict, cause, onlyChanged, onlyDangerous } = filter;
  const sought = patternOf(text);
  const matching = rows.filter(
    (row) =>
      (!verdict || (row.decision === verdict && !row.isAfterStop)) &&
      (!cause || causeOf(row) === cause) &&
      (!onlyChanged || row.isChange) &&
      (!onlyDangerous || row.danger) &&
      (!sought || mentions(row, sought)),
  );
  const lastPage = Math.max(Math.ceil(matching.length / PAGE_SIZE) - 1, 0);
  const first = Math.min(page, lastPage) * PAGE_SIZE;
  return { rows: matching.slice(first, first + PAGE_SIZE), first, matches: matching.length };
}

/** A search box turns pasted line breaks into spaces, so any white space matches any other. */
function patternOf(text: string): RegExp | undefined {
  const literal = text.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return literal ? new RegExp(literal.replace(/\s+/g, '\\s+'), 'i') : undefined;
}

function mentions(row: Row, sought: RegExp): boolean {
  const { tool = '', summary, reason, rule, code, cwd, run, agent, file, line, args } = row;
  const texts = [`${tool} ${summary}`, reason, rule, code, cwd, run, agent, `${file}:${line}`];
  return [...texts, ...args.flat()].some((text) => text && sought.test(text));
}
