// Finds what a glob of `*`, `?` and `**` matches, for any shell.

import type { Dirent, Stats } from 'node:fs';
import { isGarbled, Links } from './links.js';
import { attempt, type System } from './system.js';

/** The folder entries that one call's globs may read. */
const MAX_ENTRIES = 500_000;

export interface Match {
  path: string;
  /** A wildcard matched the dot that begins a name, as only some shells let it. */
  isHidden: boolean;
  /** It is a link, or lies behind one that comes after the glob's fixed folder. */
  isLinked: boolean;
  isFolder: boolean;
}

export interface Expansion {
  matches: Match[];
  /** No folder on the way was closed to us, and each name can be written down. */
  isComplete: boolean;
}

/** The folder that all of a glob's matches lie in, with a final `/`. */
export function fixedFolder(glob: string): string {
  const [fixed = glob] = glob.split(/[*?[]/, 1);
  return fixed.slice(0, fixed.lastIndexOf('/') + 1);
}

/** Expands the globs of one call. */
export class Expander {
  readonly #host: System;
  readonly #links: Links;
  #entriesRead = 0;
  #isComplete = true;

  constructor(host: System) {
    this.#host = host;
    this.#links = new Links(host);
  }

  /**
   * `realFolder` is where its fixed folder leads. It gives nothing if the glob may match a link that
   * has not been seen.
   */
  expand(glob: string, realFolder: string): Expansion | undefined {
    const fixed = fixedFolder(glob);
    const isFolder = this.#isFolder(realFolder);
    // `new/../*` matches nothing now, and everything once the line has made `new`.
    const isYetToOpen = isFolder && !this.#host.fs.existsSync(fixed);
    const path = (isYetToOpen ? realFolder : fixed).replace(/\/$/, '');
    let matches: Match[] = [{ path, isHidden: false, isLinked: false, isFolder }];
    this.#isComplete = !isYetToOpen;
    try {
      for (const segment of glob.slice(fixed.length).split('/')) {
        const folders = matches.filter(
          ({ path, isFolder, isLinked }) => isFolder || (isLinked && this.#leadsToFolder(path)),
        );
        matches = folders.flatMap((folder) => {
          if (segment === '**') return this.#descend(folder);
          return /[*?]/.test(segment) ? this.#list(folder, segment) : this.#child(folder, segment);
        });
      }
    } catch {
      return undefined;
    }
    return { matches, isComplete: this.#isComplete };
  }

  /** A folder and all beneath it. Where `**` is only `*`, it goes through a linked folder, but no further. */
  #descend(top: Match): Match[] {
    const found: Match[] = [];
    const unread = [top];
    for (let folder = unread.pop(); folder; folder = unread.pop()) {
      found.push(folder);
      for (const entry of this.#list(folder, '*')) {
        if (entry.isFolder) unread.push(entry);
        else if (entry.isLinked) found.push(entry);
      }
    }
    return found;
  }

  #list(folder: Match, segment: string): Match[] {
    const { fs } = this.#host;
    const pattern = toRegExp(segment);
    const entries = this.#unlessAbsent(() =>
      fs.readdirSync(`${folder.path}/`, { withFileTypes: true }),
    );
    this.#countEntries(entries?.length ?? 0);
    const matches: Match[] = [];
    for (const entry of entries ?? []) {
      if (!pattern.test(entry.name)) continue;
      if (!isGarbled(entry.name))
        matches.push(join(folder, entry.name, entry, !segment.startsWith('.')));
      else if (entry.isFile() && !folder.isLinked) this.#isComplete = false;
      else throw new Error('A name is not UTF-8.');
    }
    return matches;
  }

  #child(folder: Match, name: string): Match[] {
    const { fs } = this.#host;
    this.#countEntries(1);
    const found = this.#unlessAbsent(() =>
      fs.lstatSync(`${folder.path}/${name}`, { throwIfNoEntry: false }),
    );
    return found ? [join(folder, name, found, false)] : [];
  }

  /** Goes link by link, so as never to touch a network path. */
  #leadsToFolder(path: string): boolean {
    const real = this.#links.follow(path);
    return real !== undefined && this.#isFolder(real);
  }

  #isFolder(realPath: string): boolean {
    return attempt(() => this.#host.fs.statSync(realPath).isDirectory()) === true;
  }

  #countEntries(count: number): void {
    this.#entriesRead += count;
    if (this.#entriesRead > MAX_ENTRIES) throw new Error('There are too many entries.');
  }

  /** What is gone or closed to us is so to the tool as well, unless that runs as another user. */
  #unlessAbsent<T>(lookUp: () => T): T | undefined {
    try {
      return lookUp();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EACCES' || code === 'EPERM') this.#isComplete = false;
      else if (code !== 'ENOENT' && code !== 'ENOTDIR') throw error;
      return undefined;
    }
  }
}

function join(folder: Match, name: string, kind: Dirent | Stats, hidesDot: boolean): Match {
  return {
    path: `${folder.path}/${name}`,
    isHidden: folder.isHidden || (hidesDot && name.startsWith('.')),
    isLinked: folder.isLinked || kind.isSymbolicLink(),
    isFolder: kind.isDirectory(),
  };
}

/** The core leaves few stars in a name, so this cannot take long to fail. */
function toRegExp(segment: string): RegExp {
  const body = segment
    .replace(/[.+^$|\\()[\]{}]/g, '\\$&')
    .replaceAll('?', '.')
    .replaceAll('*', '.*');
  return new RegExp(`^${body}$`, 'su');
}
