// The README and the pages under docs/, as prose and fenced blocks.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../packaging/places.js';

const FENCED = /^( *)(`{3,}|~{3,})(.*)\n([\s\S]*?)^ *\2 *$/gm;

export const read = (path) => readFileSync(join(root, path), 'utf8');

/** A `text` block that comes straight after another is no block of its own, but that one's `output`. */
function parse(page) {
  const source = read(page);
  const blocks = [];
  let end = 0;
  for (const { 0: whole, 1: indent, 3: kind, 4: body, index } of source.matchAll(FENCED)) {
    const text = body.replaceAll(new RegExp(`^${indent}`, 'gm'), '');
    const last = blocks.at(-1);
    const follows = last && !last.output && !source.slice(end, index).trim();
    const place = `${page}:${source.slice(0, index).split('\n').length}`;
    if (kind === 'text' && follows) last.output = text;
    else blocks.push({ page, place, kind, text });
    end = index + whole.length;
  }
  const prose = source.replace(FENCED, '');
  assert.doesNotMatch(prose, /```|~~~/, `${page} has a fence that is not understood.`);
  return { page, blocks, prose };
}

const files = readdirSync(join(root, 'docs'), { recursive: true });
const names = files.filter((name) => name.endsWith('.md'));
export const pages = ['README.md', ...names.map((name) => `docs/${name}`)].map(parse);
export const blocks = pages.flatMap((page) => page.blocks);

/** In what the manual shows, `...` stands for any text. */
export function assertShown(actual, shown) {
  const parts = shown.split('...').map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  if (!new RegExp(`^${parts.join('.*')}$`, 's').test(actual)) assert.equal(actual, shown);
}
