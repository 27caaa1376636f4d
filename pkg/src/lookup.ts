// What the file system says about the paths that a call names. The core cannot look for itself.
//
// The Rust host does the same within the same bounds, and the parity suite compares the two.

import { fault, ToolgateError } from './errors.js';
import type { Event, Explanation, NamedPaths } from './generated/protocol.js';
import { Expander, type Expansion, fixedFolder } from './globs.js';
import { isOnNetwork, Links, UNKNOWN } from './links.js';
import { request } from './module.js';
import type { CallToExplain, HostOptions } from './session/types.js';
import { attempt, type System, system } from './system.js';

/** A glob with more matches is judged by all that it could match, and by the links among them. */
const MAX_MATCHES = 500;
/** An event may have 1,024 links. */
const MAX_LINKS = 1000;

type EventWithPaths = Extract<Event, { event: 'call' | 'resolve' }>;

/** Whether there is anything to look up for this event. */
export function namesPaths(event: Event, options: HostOptions): boolean {
  const hasArgs = event.event === 'call' || (event.event === 'resolve' && event.args !== undefined);
  return hasArgs && options.localFiles !== false && system() !== undefined;
}

/** The event with its `links` and `globs` as they are now. */
export function withLinks(session: number, given: Event): Event {
  const host = system();
  if (!host || (given.event !== 'call' && given.event !== 'resolve')) return given;

  const event = withoutLocal(host, given);
  const { links, listings } = lookUp(host, namedBy(session, event));
  if (links.size) event.links = { ...event.links, ...Object.fromEntries(links) };
  if (listings.size && event.event === 'call') {
    event.globs = { ...event.globs, ...Object.fromEntries(listings) };
  }
  return event;
}

/** How a call would be decided, with its paths as they are now. */
export function explain(session: number, call: CallToExplain, options: HostOptions): Explanation {
  const given: Event = { event: 'call', id: 'explain', ...call };
  const event = namesPaths(given, options) ? withLinks(session, given) : given;
  return request({ explain: { session, event } });
}

/**
 * Drops what an event says of paths that this machine can speak for, since a stored call brings
 * what held when it was made. The rest may be about a sandbox.
 */
function withoutLocal({ fs }: System, given: EventWithPaths): EventWithPaths {
  const isElsewhere = (path: string) => isOnNetwork(path) || !attempt(() => fs.lstatSync(path));
  // One of the links may be a glob that was given up on.
  const placeOf = (link: string) => (/[*?]/.test(link) ? fixedFolder(link) : link);
  const event = { ...given };
  if (event.links) event.links = keep(event.links, (link) => isElsewhere(placeOf(link)));
  if (event.event === 'call' && event.globs) {
    event.globs = keep(event.globs, (glob) => isElsewhere(fixedFolder(glob)));
  }
  return event;
}

function keep<T>(entries: Record<string, T>, isKept: (key: string) => boolean): Record<string, T> {
  // The module says what is wrong with anything but an object.
  if (typeof entries !== 'object' || Array.isArray(entries)) return entries;
  return Object.fromEntries(Object.entries(entries).filter(([key]) => isKept(key)));
}

function namedBy(session: number, event: Event): NamedPaths {
  try {
    return request({ paths: { session, event } });
  } catch (error) {
    // The event is all that can be wrong with this request.
    const isMalformed = error instanceof ToolgateError && error.code === 'bad_argument';
    throw isMalformed ? fault('bad_event', error.message) : error;
  }
}

function lookUp(host: System, named: NamedPaths) {
  let links = new Links(host);
  const listings = new Map<string, string[]>();
  const expander = new Expander(host);
  for (const path of named.paths) links.follow(path);
  for (const glob of named.globs) {
    const folder = links.follow(fixedFolder(glob));
    if (folder === undefined) continue;
    const expansion = expander.expand(glob, folder);
    const withMatches = expansion && withLinksAmong(host, links, expansion);
    if (!withMatches) {
      links.found.set(glob, UNKNOWN);
      continue;
    }
    links = withMatches;
    const matches = listing(glob, expansion);
    if (matches) listings.set(glob, matches);
  }
  return { links: links.found, listings };
}

function withLinksAmong(host: System, known: Links, { matches }: Expansion): Links | undefined {
  const links = new Links(host, known.found);
  for (const { path } of matches.filter(({ isLinked }) => isLinked)) {
    links.follow(path);
    if (links.found.size > MAX_LINKS) return undefined;
  }
  return links;
}

/** What bash would expand the glob to, where every shell agrees and the list is short. */
function listing(glob: string, { matches, isComplete }: Expansion): string[] | undefined {
  const paths = matches.filter(({ isHidden }) => !isHidden).map(({ path }) => path);
  if (!isComplete || glob.includes('**') || paths.length > MAX_MATCHES) return undefined;
  return paths.sort();
}
