// Completes keys and values from the schema.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  closeCompletion,
  selectedCompletion,
  snippetCompletion,
} from '@codemirror/autocomplete';
import { Prec } from '@codemirror/state';
import { type EditorView, keymap } from '@codemirror/view';
import { checkPolicy, shippedPolicies } from 'toolgate/slim';
import { isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import { isTypo, matching, nameOf } from './matching';
import { formsAt, type Path, type Schema } from './schema';

/** Stands in for the word being typed, so that a YAML parser can say where that is. */
const CURSOR = '__cursor__';

const PATTERNS = [
  ['run', 'git push', 'A command, wherever in a line it is nested.'],
  ['read', 'path', 'A path that is read, by any tool.'],
  ['write', 'path', 'A path that is written or deleted, by any tool.'],
  ['does', 'deploy', 'What comes of a command or a tool, such as build, share or destroy.'],
  ['fetch', 'example.com', 'A host, with a scheme, port or path if you like.'],
  ['tool', 'name', 'A tool, by its name or as server/name.'],
].map(([kind, hint, info]) =>
  snippetCompletion(`${kind}(#{${hint}})`, { label: `${kind}(…)`, info, boost: 1 }),
);

export const completion = [
  Prec.highest(
    keymap.of([
      { key: 'Enter', run: leaveFinishedWord },
      { key: 'Tab', run: acceptCompletion },
    ]),
  ),
  autocompletion({ override: [complete], icons: false }),
];

/** Closes the list over a word that needs no completing, and lets Enter go on to make a line. */
function leaveFinishedWord(view: EditorView): boolean {
  const { head } = view.state.selection.main;
  const line = view.state.doc.lineAt(head);
  const word = /[\w-]*$/.exec(view.state.sliceDoc(line.from, head))?.[0];
  const goesOn = /^[\w:-]/.test(view.state.sliceDoc(head, line.to));
  if (!goesOn && selectedCompletion(view.state)?.label === word) closeCompletion(view);
  return false;
}

function complete(context: CompletionContext): CompletionResult | null {
  const { state, pos, explicit } = context;
  const from = context.matchBefore(/[\w-]*/)?.from ?? pos;
  const typed = state.sliceDoc(from, pos);
  if ((!typed && !explicit) || typed.startsWith('-')) return null;

  // A completion replaces the whole word, with the part after the cursor.
  const to = pos + state.sliceDoc(pos).search(/[^\w-]|$/);
  const word = state.sliceDoc(from, to);
  const { unused, used } = candidates(state.sliceDoc(0, from), state.sliceDoc(to));
  const finished = used.filter(({ label }) => label === word);
  let options = [...finished, ...matching(unused, word, typed)];
  // A typo of a key that the map has already is worth naming, when nothing else fits.
  if (!options.length) options = used.filter(({ label }) => isTypo(word, label));
  return { from, to, options, filter: false };
}

/** What may stand between two texts. Keys that their map has already are `used`. */
function candidates(before: string, after: string) {
  const unused: Completion[] = [];
  const used: Completion[] = [];
  const hasColon = /^ *:/.test(after);
  const hasBrackets = after.startsWith('(');
  if (!/[:[] *$/.test(before) && !hasBrackets) {
    const place = locate(`${before}${CURSOR}${hasColon ? '' : ': '}${after}`);
    for (const key of place?.isKey ? keys(place.path, hasColon) : []) {
      if (place?.siblings.includes(key.label)) used.push({ ...key, detail: 'already set' });
      else unused.push(key);
    }
  }
  const place = locate(before + CURSOR + after);
  for (const value of place && !place.isKey ? values(place.path) : []) {
    unused.push(hasBrackets ? { ...value, apply: nameOf(value) } : value);
  }
  return { unused, used };
}

function locate(text: string) {
  let place: { path: Path; isKey: boolean; siblings: string[] } | undefined;
  const textOf = (key: unknown) => String(isScalar(key) ? key.value : '');
  visit(parseDocument(text), {
    Scalar(role, { value }, ancestors) {
      if (value !== CURSOR && !String(value).startsWith(`${CURSOR}(`)) return;
      const isKey = role === 'key';
      const path = (isKey ? ancestors.slice(0, -1) : ancestors).flatMap<Path[number]>((node) =>
        isPair(node) ? [textOf(node.key)] : isSeq(node) ? [null] : [],
      );
      const map = ancestors.at(-2);
      const pairs: unknown[] = isKey && map && 'items' in map ? map.items : [];
      place = { path, isKey, siblings: pairs.filter(isPair).map(({ key }) => textOf(key)) };
      return visit.BREAK;
    },
  });
  return place;
}

function keys(path: Path, hasColon: boolean): Completion[] {
  return formsAt(path)
    .flatMap(({ properties = {} }) => Object.entries(properties))
    .map(([key, { description }]) => ({
      label: key,
      apply: hasColon ? key : `${key}: `,
      info: description,
    }));
}

/** The schema says only "text" for patterns and for the names of what is shipped. */
function values(path: Path): Completion[] {
  const schemas = formsAt(path);
  const key = path.findLast((step) => step !== null);
  if (!schemas.length) return [];
  if (key === 'extends' || key === 'use') return shipped(key);
  if (key === 'expect') return ['allow', 'ask', 'deny', 'stop'].map((label) => ({ label }));
  const isRule = schemas.some(({ pattern }) => pattern?.includes('fetch'));
  return isRule || key === 'match' || key === 'unless' ? PATTERNS : schemas.flatMap(literals);
}

function literals(schema: Schema): Completion[] {
  if (schema.const !== undefined)
    return [{ label: String(schema.const), info: schema.description }];
  const choices = schema.enum ?? ([schema.type].flat().includes('boolean') ? [true, false] : []);
  return choices.map((choice) => ({ label: String(choice) }));
}

/** What is shipped is either a set, which `use` takes, or a profile to extend. */
function shipped(key: 'use' | 'extends'): Completion[] {
  const isSet = (use: string) => checkPolicy({ use }).every(({ severity }) => severity !== 'error');
  return Object.entries(shippedPolicies())
    .filter(([name]) => isSet(name) === (key === 'use'))
    .map(([label, text]) => ({ label, info: /^description: (.+)/m.exec(text)?.[1] }));
}
