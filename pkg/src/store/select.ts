// Answers the queries of a store that has no database to do so.

import { parseLogLine } from '../log-line.js';
import type { FoundLine, Labels, LogQuery, PendingFilter, StoredPending } from './queries.js';

export function selectRequests(all: StoredPending[], filter: PendingFilter): StoredPending[] {
  const { labels = {}, request, role, limit, after } = filter;
  const found = all
    .filter((pending) => hasExactLabels(pending.labels, labels))
    .filter((pending) => request === undefined || pending.request === request)
    .filter((pending) => role === undefined || pending.ask.role === role);
  if (limit === undefined && !after) return found.sort((a, b) => a.at - b.at);
  // A page has to end at a place that its last request can name.
  const byPlace = (a: StoredPending, b: NonNullable<typeof after>) =>
    a.at - b.at || compare(a.session, b.session) || compare(a.request, b.request);
  const later = found.filter((pending) => !after || byPlace(pending, after) > 0);
  return later.sort(byPlace).slice(0, limit);
}

/** The lines of one session's log that a query admits. */
export function selectLines(
  session: string,
  labels: Labels,
  log: string[],
  query: LogQuery,
): FoundLine[] {
  const { since = 0, until = Number.POSITIVE_INFINITY, verdict, rule, differs, after } = query;
  if (!hasLabels(labels, query.labels ?? {}) || (query.session ?? session) !== session) return [];
  return log.flatMap((line) => {
    const { seq, event, answer, candidate } = parseLogLine(line);
    const decision = 'decision' in answer ? answer : undefined;
    const found = { session, labels, at: event.at ?? 0, seq, line };
    const isAdmitted =
      found.at >= since &&
      found.at < until &&
      (verdict === undefined || verdict === (decision?.would ?? decision?.decision)) &&
      (rule === undefined || rule === decision?.rule) &&
      (!differs || candidate?.decision !== undefined) &&
      (!after || newestFirst(found, after) > 0);
    return isAdmitted ? [found] : [];
  });
}

type LinePlace = NonNullable<LogQuery['after']>;

export function newestFirst(a: LinePlace, b: LinePlace): number {
  return b.at - a.at || compare(b.session, a.session) || b.seq - a.seq;
}

/** Requests are listed by these, where `7` is not `'7'`. That is as the first release had it. */
function hasExactLabels(labels: Labels, wanted: Labels): boolean {
  return Object.entries(wanted).every(([key, value]) => equal(labels[key], value));
}

/** A number, `true` and `false` count as their text, as they do for a fleet's stops. */
export function hasLabels(labels: Labels, wanted: Labels): boolean {
  const comparable = (value: unknown) =>
    typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
  return Object.entries(wanted).every(([key, value]) =>
    equal(comparable(labels[key]), comparable(value)),
  );
}

function compare(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

/** Whether two JSON values are equal, whatever the order of their keys. */
function equal(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b;
  const [entries, others] = [Object.entries(a), new Map(Object.entries(b))];
  return (
    Array.isArray(a) === Array.isArray(b) &&
    entries.length === others.size &&
    entries.every(([key, value]) => equal(value, others.get(key)))
  );
}
