// Adds an item to one of a policy's lists, and leaves all other text as its author wrote it.

import { isMap, isNode, isScalar, isSeq, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';

export interface Insertion {
  from: number;
  to?: number;
  insert: string;
}

/** None where the text is not a map, or `key` holds something that is not a plain list. */
export function append(text: string, key: string, value: unknown): Insertion | undefined {
  const root = parseDocument(text).contents;
  const isJson = isMap(root) && root.flow;
  const item = isJson ? quoted(value) : inline(value);
  if (!root) return { from: text.length, insert: `\n${key}:\n  - ${item}\n` };
  if (!isMap(root)) return undefined;

  const list: unknown = root.get(key, true);
  if (isSeq(list)) return list.flow ? intoFlow(list, item) : intoBlock(text, list, `- ${item}`);
  if (isScalar(list) && list.value === null && list.range) {
    const [from, to] = list.range;
    return { from, to, insert: ` [${item}] ` };
  }
  if (list !== undefined) return undefined;
  if (isJson) return intoFlow(root, `"${key}": [${item}]`);
  return intoBlock(text, root, `${key}:`, `  - ${item}`);
}

function intoFlow(collection: YAMLMap | YAMLSeq, item: string): Insertion | undefined {
  const last: unknown = isMap(collection)
    ? collection.items.at(-1)?.value
    : collection.items.at(-1);
  if (isNode(last) && last.range) return { from: last.range[1], insert: `, ${item}` };
  if (collection.items.length || !collection.range) return undefined;
  return { from: collection.range[0] + 1, insert: item };
}

function intoBlock(text: string, { range }: YAMLMap | YAMLSeq, ...lines: string[]) {
  if (!range) return undefined;
  const [start, end] = range;
  const indent = ' '.repeat(start - text.slice(0, start).lastIndexOf('\n') - 1);
  const lineEnd = text.indexOf('\n', text.slice(0, end).trimEnd().length);
  const insert = lines.map((line) => `\n${indent}${line}`).join('');
  return { from: lineEnd < 0 ? text.length : lineEnd, insert };
}

/** JSON, which is also YAML once the characters that YAML forbids or folds are escaped. */
function quoted(value: unknown): string {
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

/** One line of YAML, with quotes wherever text could be read as anything else. */
function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (value && typeof value === 'object') {
    const pairs = Object.entries(value).map(([key, item]) => `${inline(key)}: ${inline(item)}`);
    return `{ ${pairs.join(', ')} }`;
  }
  const isPlain = /^(?!(true|false|null)$)[a-z][\w ./*()-]*(?<! )$/i;
  return typeof value === 'string' && isPlain.test(value) ? value : quoted(value);
}
