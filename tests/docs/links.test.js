import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { root } from '../packaging/places.js';
import { pages } from './manual.js';

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(path) {
  const headings = pages.find(({ page }) => page === path)?.prose.match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function linksOf({ page, prose }) {
  const targets = prose.replace(/`[^`\n]*`/g, '').match(/(?<=\]\()(?!https?:)[^)]+/g) ?? [];
  return targets.map((target) => {
    const [file, anchor] = target.split('#');
    return { page, path: file ? posix.join(posix.dirname(page), file) : page, anchor };
  });
}

test('every relative link leads to a file, and to a heading in it', () => {
  const leads = ({ path, anchor }) =>
    anchor ? anchorsOf(path).includes(anchor) : existsSync(join(root, path));
  assert.deepEqual(
    pages.flatMap(linksOf).filter((link) => !leads(link)),
    [],
  );
});

test('the README links to every page', () => {
  const [readme, ...others] = pages;
  const linked = linksOf(readme).map(({ path }) => path);
  assert.deepEqual(
    others.map(({ page }) => page).filter((page) => !linked.includes(page)),
    [],
  );
});
