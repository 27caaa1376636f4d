// The page's one CodeMirror view, kept in step with the draft.

import { closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { lintKeymap, setDiagnostics } from '@codemirror/lint';
import { Transaction } from '@codemirror/state';
import {
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { effect } from '@preact/signals';
import type { Diagnostic, Location } from 'toolgate/slim';
import { draft, snapshot } from '../state/draft';
import { keep } from '../state/earlier';
import { notice } from '../state/notice';
import { diagnostics, FILE, firstError, isStale } from '../state/policy';
import { withItems } from './append';
import { completion } from './completion';
import { light, lighting, setLight } from './lighting';
import { rangeOf } from './places';
import { scrolling, scrollTo } from './scrolling';

/** A lone line that is shorter is a false start, not a draft. A longer one may be a policy in JSON. */
const MIN_LONE_LINE = 40;

// Tab does not indent, so that the keyboard can leave the editor.
const view = new EditorView({
  extensions: [
    lineNumbers(),
    highlightSpecialChars(),
    history(),
    yaml(),
    syntaxHighlighting(classHighlighter),
    bracketMatching(),
    closeBrackets(),
    completion,
    lighting,
    scrolling,
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': 'Policy', tabindex: '0' }),
    EditorView.updateListener.of(keepWhatIsWipedOut),
    EditorView.updateListener.of(({ docChanged, state }) => {
      // The view takes no transaction while it tells of one, and the draft's watchers send some.
      if (docChanged) queueMicrotask(() => view.state.doc === state.doc && publish());
    }),
  ],
});

function publish(): void {
  draft.policy.value = view.state.doc.toString();
}

/** Pasting over a whole policy replaces a draft too, and the editor's own undo ends at a reload. */
function keepWhatIsWipedOut({ transactions, changes, startState: { doc } }: ViewUpdate): void {
  const isByHand = transactions.some((it) => it.isUserEvent('input') || it.isUserEvent('delete'));
  if (!isByHand || (doc.lines === 1 && doc.length < MIN_LONE_LINE)) return;
  changes.iterChangedRanges((from, to) => {
    if (to - from === doc.length) keep({ ...snapshot(), policy: doc.toString() }, 'replaced');
  });
}

export function mountEditor(parent: HTMLElement): () => void {
  parent.append(view.dom);
  // Lines wrap differently once the font has come, which may push the place out of view.
  document.fonts.addEventListener('loadingdone', showWhatMatters);
  let isFirst = true;
  const stop = effect(() => {
    const insert = draft.policy.value;
    if (insert !== view.state.doc.toString()) {
      // Whoever was typing is not typing in this text.
      view.contentDOM.blur();
      const changes = { from: 0, to: view.state.doc.length, insert };
      const annotations = Transaction.addToHistory.of(!isFirst);
      view.dispatch({ changes, annotations, effects: scrollTo(0) });
    }
    isFirst = false;
    view.dispatch(setDiagnostics(view.state, ownDiagnostics().map(underline)), {
      effects: setLight.of(ownLight() ?? null),
    });
    showWhatMatters();
  });
  return () => {
    stop();
    document.fonts.removeEventListener('loadingdone', showWhatMatters);
  };
}

const ownDiagnostics = () => diagnostics.value.filter(({ location }) => location.file === FILE);

const ownLight = () =>
  light.value?.location.file === FILE && !isStale.value ? light.value : undefined;

/** Scrolls to the lit rule, or else to the first error, but never under someone who is typing. */
function showWhatMatters(): void {
  const target = ownLight() ?? ownDiagnostics().find(({ severity }) => severity === 'error');
  if (!target || view.hasFocus) return;
  view.dispatch({ effects: scrollTo(rangeOf(view.state.doc, target.location).from) });
}

function underline({ severity, message, hint, location }: Diagnostic) {
  const text = hint ? `${message}\n${hint}` : message;
  return { ...rangeOf(view.state.doc, location), severity, message: text };
}

/** Selects a place and moves the keyboard there. */
export function reveal(location: Location): void {
  const { from, to } = rangeOf(view.state.doc, location);
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  view.focus();
}

/** Adds items, each JSON text, to a list of the policy, and says whether it could. */
export function addTo(key: string, items: string[]): boolean {
  const text = withItems(view.state.doc.toString(), key, items);
  if (text !== undefined) return rewrite(text);
  notice.value = { text: `To add to \`${key}\`, write the policy as a map with a list there.` };
  return false;
}

/** Makes a button's edit, in view and as one undo, unless the policy would then not load. */
export function rewrite(text: string): boolean {
  const error = firstError(text);
  if (error) {
    notice.value = {
      text: `Nothing was changed, since the policy would not load: ${error.message}`,
    };
    return false;
  }
  const changes = difference(view.state.doc.toString(), text);
  view.dispatch({
    changes,
    annotations: isolateHistory.of('full'),
    effects: scrollTo(changes.from),
  });
  return true;
}

/** The stretch in which two texts differ. A cursor outside it keeps its place. */
function difference(before: string, after: string) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
