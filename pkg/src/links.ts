// Finds the symbolic links on the way to a path.

import { attempt, type System } from './system.js';

/** Linux gives up on a path after this many links, and so does the core. */
const MAX_HOPS = 40;
/** No file system takes a longer name. */
const MAX_NAME_BYTES = 255;
/** Nothing lies at a longer path, unless links lead there. */
const MAX_PATH = 8192;

/** The target of a link that cannot be read, and of a glob that was given up on. */
export const UNKNOWN = '';

export class Links {
  /** Each link with its target. */
  readonly found: Map<string, string>;
  readonly #host: System;
  /** The paths that are no links. Most of a call's paths begin alike. */
  readonly #plain = new Set<string>();

  constructor(host: System, known: Iterable<[string, string]> = []) {
    this.#host = host;
    this.found = new Map(known);
  }

  /**
   * Notes each link on the way to an absolute path, and tells where it leads if that can be known.
   * As in the kernel, `..` after a link leaves the link's target, not the link's folder.
   */
  follow(start: string): string | undefined {
    const { path } = this.#host;
    if (!path.isAbsolute(start)) return undefined;
    const separator = path.sep === '/' ? '/' : /[\\/]/;
    let folder = '';
    const ahead: string[] = [];
    const enter = (route: string) => {
      const { root } = path.parse(route);
      if (root) folder = root;
      for (const part of route.slice(root.length).split(separator).reverse()) ahead.push(part);
    };
    enter(start);
    for (let hops = 0; ahead.length; ) {
      if (isOnNetwork(folder) || folder.length > MAX_PATH) return undefined;
      const place = path.join(folder, ahead.pop() ?? '');
      const target = this.#targetOf(place);
      if (target === undefined) folder = place;
      else if (target === UNKNOWN || ++hops > MAX_HOPS) return undefined;
      else enter(target);
    }
    return folder;
  }

  #targetOf(place: string): string | undefined {
    if (!this.#plain.has(place) && !this.found.has(place)) {
      const target = readTarget(this.#host, place);
      if (target === undefined) this.#plain.add(place);
      else this.found.set(place, target);
    }
    return this.found.get(place);
  }
}

/** Merely looking at a Windows network path would log in to the host that it names. */
export function isOnNetwork(path: string): boolean {
  return /^[\\/]{2}/.test(path);
}

/** Whether a name was not UTF-8, and so cannot be looked up again by its text. */
export function isGarbled(name: string): boolean {
  return name.includes('\ufffd');
}

function readTarget(host: System, place: string): string | undefined {
  const { fs } = host;
  try {
    if (!fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()) return undefined;
    const target = fs.readlinkSync(place);
    return isGarbled(target) ? UNKNOWN : target;
  } catch (error) {
    const isTooLong = (error as NodeJS.ErrnoException).code === 'ENAMETOOLONG';
    return isTooLong && isTooDeep(host, place) ? UNKNOWN : undefined;
  }
}

/** Links can lead deeper than a path may be long. What lies there can be opened, but not looked at. */
function isTooDeep({ fs, path }: System, place: string): boolean {
  if (new TextEncoder().encode(path.basename(place)).length > MAX_NAME_BYTES) return false;
  return attempt(() => fs.statSync(path.dirname(place)).isDirectory()) ?? false;
}
