import type { System } from './system.js';

/** How many directory entries one glob may read, and how many it may match. */
const MAX_ENTRIES = 5000;
const MAX_MATCHES = 500;
/** With more stars in one name, a regular expression can take long to fail. */
const MAX_STARS = 3;

/**
 * What a shell would expand an absolute glob to. This knows only `*` and `?`, and gives up on the
 * rest and on large folders. The core then assumes that the glob might match anything it could.
 */
export function expand({ fs }: System, glob: string): string[] | undefined {
  if (!glob.startsWith('/') || /[[{(\\]|\*\*/.test(glob)) return undefined;
  let entries = 0;
  let found = [''];
  try {
    for (const segment of glob.slice(1).split('/')) {
      if (!/[*?]/.test(segment)) {
        found = found.map((folder) => `${folder}/${segment}`);
        continue;
      }
      const pattern = toRegExp(segment);
      // Whether `.*` matches `..` depends on the shell.
      if (!pattern || pattern.test('..')) return undefined;
      const matches: string[] = [];
      for (const folder of found) {
        for (const name of list(fs, `${folder}/`)) {
          // A name that is not UTF-8 cannot be looked up again by its text.
          if (++entries > MAX_ENTRIES || name.includes('\ufffd')) return undefined;
          if (pattern.test(name) && matches.push(`${folder}/${name}`) > MAX_MATCHES) {
            return undefined;
          }
        }
      }
      found = matches;
    }
    return found.filter((match) => exists(fs, match)).sort();
  } catch {
    return undefined;
  }
}

function toRegExp(segment: string): RegExp | undefined {
  if (segment.split('*').length > MAX_STARS + 1) return undefined;
  const body = segment
    .replace(/[.+^$|)\]}]/g, '\\$&')
    .replaceAll('?', '.')
    .replaceAll('*', '.*');
  // Only a dot matches the dot that begins a name.
  return new RegExp(`^${segment.startsWith('.') ? '' : '(?!\\.)'}${body}$`, 'su');
}

function exists(fs: System['fs'], path: string): boolean {
  try {
    return Boolean(fs.lstatSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return false;
    throw error;
  }
}

/** A folder's names, read as they are needed. `folder` ends in `/`, so a file does not exist. */
function* list(fs: System['fs'], folder: string): Generator<string> {
  if (!exists(fs, folder)) return;
  const directory = fs.opendirSync(folder);
  try {
    for (let entry = directory.readSync(); entry; entry = directory.readSync()) yield entry.name;
  } finally {
    directory.closeSync();
  }
}
