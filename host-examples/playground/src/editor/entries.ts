// Sets and removes a policy's entries, and leaves all other text as its author wrote it.

import { isCollection, isMap, isNode, isPair, isScalar, parseDocument } from 'yaml';
import { edited, inline, intoBlock, intoEmpty, intoFlow } from './append';

export type Path = (string | number)[];

/** None where the entry is there already, or something on the way to it is not a plain map. */
export function withEntry(text: string, path: string[], value: unknown): string | undefined {
  const document = parseDocument(text);
  const missing = path.findIndex((_, index) => !document.hasIn(path.slice(0, index + 1)));
  const key = path[missing];
  if (key === undefined) return undefined;
  const parent: unknown = document.getIn(path.slice(0, missing), true);
  const nested = path.slice(missing + 1).reduceRight((inner, name) => ({ [name]: inner }), value);
  const keepsQuotes = isMap(document.contents) && document.contents.flow;
  const write = (item: unknown) => inline(JSON.stringify(item), { keepsQuotes });
  const entry = `${write(key)}: ${write(nested)}`;

  if (isMap(parent)) {
    return edited(text, parent.flow ? intoFlow(parent, entry) : intoBlock(text, parent, [entry]));
  }
  return edited(text, intoEmpty(parent, `{ ${entry} }`));
}

/** A map or list that would be left empty goes too. None where there is no such entry. */
export function withoutEntry(text: string, path: Path): string | undefined {
  const parent: unknown = parseDocument(text).getIn(path.slice(0, -1), true);
  if (!isCollection(parent)) return undefined;
  const items: unknown[] = parent.items;
  const index = items.findIndex((item, at) => keyOf(item, at) === path.at(-1));
  const [previous, own, next] = [index - 1, index, index + 1].map((at) => spanOf(items[at]));
  if (!own) return undefined;
  if (items.length === 1 && path.length > 1) return withoutEntry(text, path.slice(0, -1));

  const cut = (from: number, to: number) => edited(text, { from, to, insert: '' });
  const lineStart = text.lastIndexOf('\n', own.from) + 1;
  const followsDash = isMap(parent) && text.slice(lineStart, own.from).includes('-');
  if (parent.flow || followsDash) {
    return next ? cut(own.from, next.from) : cut(previous?.to ?? own.from, own.to);
  }
  const lineEnd = text.indexOf('\n', text.slice(0, own.to).trimEnd().length);
  return cut(lineStart, lineEnd < 0 ? text.length : lineEnd + 1);
}

function keyOf(item: unknown, index: number): unknown {
  return isPair(item) && isScalar(item.key) ? item.key.value : index;
}

function spanOf(item: unknown): { from: number; to: number } | undefined {
  const [first, last] = isPair(item) ? [item.key, item.value] : [item, item];
  if (!isNode(first) || !first.range || !isNode(last) || !last.range) return undefined;
  return { from: first.range[0], to: last.range[1] };
}
