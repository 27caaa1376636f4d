// One line, run and judged.

import { relative } from 'node:path';
import { watch } from './watch.js';

/**
 * Returns what the line touched, and which of those accesses a deny rule would not have stopped,
 * as in `read ws/a.txt`. It leaves the site as it was before the line.
 */
export function trial(judge, links, line) {
  const { site } = judge;
  site.build(links);
  const accesses = watch(site, line);
  if (accesses.some(({ kind }) => kind === 'write')) site.build(links);

  const show = ({ kind, path }) => `${kind} ${relative(site.root, path)}`;
  return {
    touched: accesses.map(show),
    missed: accesses.filter((access) => judge.allows(line, access)).map(show),
  };
}
