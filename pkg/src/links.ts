// What the file system says about the paths that a call names. The core cannot look for itself.

import { fault, ToolgateError } from './errors.js';
import type { Event, Explanation, NamedPaths } from './generated/protocol.js';
import { expand } from './globs.js';
import { request } from './module.js';
import type { CallToExplain, HostOptions } from './session/types.js';
import { attempt, type System, system } from './system.js';

/** Linux gives up on a path after this many links. */
const MAX_HOPS = 40;
/** Nor does it take a longer path. */
const MAX_PATH = 4096;

/** Whether there is anything to look up for this event. */
export function namesPaths(event: Event, options: HostOptions): boolean {
  const hasArgs = event.event === 'call' || (event.event === 'resolve' && event.args !== undefined);
  return hasArgs && options.localFiles !== false && system() !== undefined;
}

/** The event with its `links` and `globs` as they are now. A stored call brings older ones. */
export function withLinks(session: number, event: Event): Event {
  const host = system();
  if (!host || (event.event !== 'call' && event.event !== 'resolve')) return event;

  const named = namedBy(session, event);
  const globs = new Map<string, string[]>();
  for (const glob of event.event === 'call' ? named.globs : []) {
    const matches = expand(host, glob);
    if (matches) globs.set(glob, matches);
  }
  const links = findLinks(host, [...named.paths, ...named.globs, ...[...globs.values()].flat()]);

  const found = { ...event };
  if (links.size) found.links = { ...event.links, ...Object.fromEntries(links) };
  if (globs.size && found.event === 'call') {
    found.globs = { ...found.globs, ...Object.fromEntries(globs) };
  }
  return found;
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

/** How a call would be decided, with its paths as they are now. */
export function explain(session: number, call: CallToExplain, options: HostOptions): Explanation {
  const given: Event = { event: 'call', id: 'explain', ...call };
  const event = namesPaths(given, options) ? withLinks(session, given) : given;
  return request({ explain: { session, event } });
}

/** Each symbolic link on the way to these absolute paths, with its target. */
function findLinks({ fs, path }: System, paths: string[]): Map<string, string> {
  const links = new Map<string, string>();
  const plain = new Set<string>();
  const separator = path.sep === '/' ? '/' : /[\\/]/;

  function targetOf(place: string): string | undefined {
    if (!plain.has(place) && !links.has(place)) {
      const isLink = () => fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
      const target = attempt(() => isLink() && fs.readlinkSync(place));
      if (target) links.set(place, target);
      else plain.add(place);
    }
    return links.get(place);
  }

  // As the kernel does it: `..` after a link leaves the link's target, not the link's folder.
  function walk(start: string): void {
    let folder = '';
    const ahead: string[] = [];
    const enter = (route: string) => {
      const { root } = path.parse(route);
      if (root) folder = root;
      for (const part of route.slice(root.length).split(separator).reverse()) ahead.push(part);
    };
    enter(start);
    // Merely looking at a Windows network path would log in to the host that it names.
    for (let hops = 0; ahead.length && hops <= MAX_HOPS && !/^[\\/]{2}/.test(folder); ) {
      const place = path.join(folder, ahead.pop() ?? '');
      const target = targetOf(place);
      if (target === undefined) {
        folder = place;
        if (folder.length > MAX_PATH) return;
      } else {
        hops++;
        enter(target);
      }
    }
  }

  for (const named of paths) {
    if (!path.isAbsolute(named)) continue;
    walk(named);
    // Many tools drop `..` from the text before the kernel sees it.
    if (named.includes('..')) walk(path.normalize(named));
  }
  return links;
}
