// Adds items to one of a policy's lists, and leaves all other text as its author wrote it.

import { isMap, isNode, isScalar, isSeq, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';

interface Insertion {
  from: number;
  to?: number;
  insert: string;
}

/** Each item is JSON text. None where the text is not a map, or `key` holds no plain list. */
export function withItems(text: string, key: string, jsons: string[]): string | undefined {
  return edited(text, insertionOf(text, key, jsons));
}

export function edited(text: string, change?: Insertion): string | undefined {
  if (!change) return undefined;
  return text.slice(0, change.from) + change.insert + text.slice(change.to ?? change.from);
}

function insertionOf(text: string, key: string, jsons: string[]): Insertion | undefined {
  const root = parseDocument(text).contents;
  const isJson = isMap(root) && root.flow;
  const items = jsons.map((json) => inline(json, { keepsQuotes: isJson }));
  const flow = items.join(', ');
  const block = items.map((item) => `- ${item}`);
  const section = [`${key}:`, ...block.map((line) => `  ${line}`)];
  if (!root) return { from: text.length, insert: `\n${section.join('\n')}\n` };
  if (!isMap(root)) return undefined;

  const list: unknown = root.get(key, true);
  if (isSeq(list)) return list.flow ? intoFlow(list, flow) : intoBlock(text, list, block);
  if (list !== undefined) return intoEmpty(list, `[${flow}]`);
  if (isJson) return intoFlow(root, `"${key}": [${flow}]`);
  return intoBlock(text, root, section);
}

/** Gives a value to a key that was left with none. */
export function intoEmpty(node: unknown, value: string): Insertion | undefined {
  if (!isScalar(node) || node.value !== null || !node.range) return undefined;
  const [from, to] = node.range;
  return { from, to, insert: ` ${value} ` };
}

export function intoFlow(collection: YAMLMap | YAMLSeq, item: string): Insertion | undefined {
  const last: unknown = isMap(collection)
    ? collection.items.at(-1)?.value
    : collection.items.at(-1);
  if (isNode(last) && last.range) return { from: last.range[1], insert: `, ${item}` };
  if (collection.items.length || !collection.range) return undefined;
  return { from: collection.range[0] + 1, insert: item };
}

export function intoBlock(text: string, { range }: YAMLMap | YAMLSeq, lines: string[]) {
  if (!range) return undefined;
  const [start, end] = range;
  const indent = ' '.repeat(start - text.slice(0, start).lastIndexOf('\n') - 1);
  const lineEnd = text.indexOf('\n', text.slice(0, end).trimEnd().length);
  const insert = lines.map((line) => `\n${indent}${line}`).join('');
  return { from: lineEnd < 0 ? text.length : lineEnd, insert };
}

/** JSON, which is also YAML once the characters that YAML forbids or folds are escaped. */
function escaped(json: string): string {
  const spelt = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, spelt);
}

/** A string, an empty object, a mark of punctuation or a run of space, in JSON text. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|[{}:,]|\s+/g;
const SPACED: Record<string, string> = { '{': '{ ', '}': ' }', ':': ': ', ',': ', ' };
/** Text that YAML cannot read as anything else. */
const PLAIN = /^(?!(true|false|null)$)[a-z][\w ./*()-]*(?<! )$/i;

/** JSON text as one line of YAML. Numbers are copied, since parsing would round the large ones. */
export function inline(json: string, { keepsQuotes = false } = {}): string {
  return json.replace(TOKEN, (token) => {
    if (!token.startsWith('"')) return SPACED[token] ?? token.replace(/\s/g, '');
    const text: string = JSON.parse(token);
    return !keepsQuotes && PLAIN.test(text) ? text : escaped(JSON.stringify(text));
  });
}
