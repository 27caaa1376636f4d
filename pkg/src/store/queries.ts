// What can be asked of a store across its sessions, and the checks that keep a mistake from widening that.

import { fault } from '../errors.js';
import type { Pending, Verdict } from '../generated/protocol.js';
import { encode } from '../json.js';

export type Labels = Record<string, unknown>;

/** A request, with the session that it is in. */
export interface StoredPending extends Pending {
  session: string;
  labels: Labels;
}

export interface PendingFilter {
  /** Only in sessions that have each of these labels. */
  labels?: Labels;
  /** Only the request with this token. */
  request?: string;
  /** Only those that need this role. */
  role?: string;
  /**
   * The default is `waiting`. Those that are `approved` have calls that nobody has claimed, which they show as they
   * were approved. Those that are `overdue` have had their time, and nothing has ended them yet.
   */
  state?: 'waiting' | 'approved' | 'overdue';
  /** At most this many. */
  limit?: number;
  /** The last of the page before, if there was one. It need not still wait. */
  after?: Pick<StoredPending, 'at' | 'session' | 'request'>;
}

/** A line of a session's log. */
export interface FoundLine {
  session: string;
  labels: Labels;
  /** The time of its event, or 0 if that had none. */
  at: number;
  seq: number;
  /** Its JSON text, for `parseLogLine`. */
  line: string;
}

export interface LogQuery {
  /** Only in sessions that have each of these labels. */
  labels?: Labels;
  session?: string;
  /** From this time on, in milliseconds. */
  since?: number;
  /** Before this time. */
  until?: number;
  /** In shadow mode, it is the verdict that was only reported. */
  verdict?: Verdict;
  /** The `id` of the rule that decided, or else its pattern. */
  rule?: string;
  /** Only where a candidate gave another verdict. */
  differs?: boolean;
  /** The default is 100. */
  limit?: number;
  /** The last of the page before, if there was one. */
  after?: Pick<FoundLine, 'at' | 'session' | 'seq'>;
}

const DEFAULT_LINES = 100;
const STATES = ['waiting', 'approved', 'overdue'];
const VERDICTS = ['allow', 'ask', 'deny', 'stop'];
const FILTER_KEYS = ['labels', 'request', 'role', 'state', 'limit', 'after'];
const LOG_QUERY_KEYS = 'labels session since until verdict rule differs limit after'.split(' ');

/** Pruning deletes, so an argument that makes no sense must not come to mean "everything". */
export function checkIdle(idle: number): number {
  if (Number.isFinite(idle) && idle >= 0) return Math.ceil(idle);
  throw fault('bad_argument', `The idle time must be a number of milliseconds, not ${idle}.`);
}

/** A value that is undefined by mistake must not widen a choice to other people's sessions. */
export function checkLabels(labels: Labels): Labels {
  if (typeof labels !== 'object' || !labels || Array.isArray(labels)) {
    throw fault('bad_argument', "Labels are an object, such as `{ tenant: 'acme' }`.");
  }
  checkAllSet(labels);
  return JSON.parse(encode(labels, 'bad_argument'));
}

export function checkLabelsToDelete(labels: Labels): Labels {
  const checked = checkLabels(labels);
  if (Object.keys(checked).length) return checked;
  throw fault('bad_argument', 'Deleting takes at least one label. To delete every session, prune.');
}

export function checkFilter(filter: PendingFilter) {
  const { after, ...narrowing } = filter;
  checkAllSet(narrowing);
  // `{ tenant }` must not mean every tenant. A token names one request, whatever else stands beside it.
  if (filter.request === undefined) {
    for (const key of Object.keys(filter)) checkOneOf('key', key, FILTER_KEYS);
  }
  const { labels = {}, state = 'waiting' } = filter;
  checkOneOf('state', state, STATES);
  checkCounts({ limit: filter.limit });
  checkTypes('string', { request: filter.request, role: filter.role });
  if (after) checkAfter(after, 'request', 'string');
  return { ...filter, labels: checkLabels(labels), state };
}

export function checkLogQuery(query: LogQuery) {
  const { after, ...narrowing } = query;
  checkAllSet(narrowing);
  for (const key of Object.keys(query)) checkOneOf('key', key, LOG_QUERY_KEYS);
  const { labels = {}, limit = DEFAULT_LINES, since, until, verdict } = query;
  if (verdict !== undefined) checkOneOf('verdict', verdict, VERDICTS);
  checkCounts({ limit, since, until });
  checkTypes('string', { session: query.session, rule: query.rule });
  checkTypes('boolean', { differs: query.differs });
  if (after) checkAfter(after, 'seq', 'number');
  return { ...query, labels: checkLabels(labels), limit };
}

function checkAllSet(values: object): void {
  const unset = Object.entries(values).find(([, value]) => value === undefined);
  if (unset) throw fault('bad_argument', `The filter's \`${unset[0]}\` is undefined.`);
}

/** To a database, a null would mean any. */
function checkTypes(type: 'string' | 'boolean', values: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined || typeof value === type) continue;
    throw fault('bad_argument', `The filter's \`${name}\` must be a ${type}.`);
  }
}

function checkAfter(after: Record<string, unknown>, key: string, type: 'string' | 'number'): void {
  const { at, session, [key]: place } = after;
  if (Number.isSafeInteger(at) && typeof session === 'string' && typeof place === type) return;
  const message = `\`after\` is the last of a page, with its \`at\`, \`session\` and \`${key}\`.`;
  throw fault('bad_argument', message);
}

function checkOneOf(name: string, value: string, known: string[]): void {
  if (known.includes(value)) return;
  throw fault(
    'bad_argument',
    `Unknown ${name} \`${value}\`. Expected one of: ${known.join(', ')}.`,
  );
}

function checkCounts(counts: Record<string, unknown>): void {
  for (const [name, count] of Object.entries(counts)) {
    if (count === undefined || (Number.isSafeInteger(count) && Number(count) >= 0)) continue;
    throw fault('bad_argument', `\`${name}\` must be a whole number that is not negative.`);
  }
}
