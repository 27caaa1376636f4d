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
import { append } from './append';
import { completion } from './completion';
import { light, lighting, setLight } from './lighting';
import { rangeOf } from './places';
import { scrolling, scrollTo } from './scrolling';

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
  if (!isByHand || doc.lines === 1) return;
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

/** Adds items, each JSON text, to a list of the policy, and says whether it could. It is one undo. */
export function addTo(key: string, items: string[]): boolean {
  const changes = append(view.state.doc.toString(), key, items);
  if (!changes) {
    notice.value = { text: `To add to \`${key}\`, write the policy as a map with a list there.` };
    return false;
  }
  const edit = view.state.update({ changes, annotations: isolateHistory.of('full') });
  const error = firstError(edit.newDoc.toString());
  if (error) {
    notice.value = { text: `Nothing was added, since the policy would not load: ${error.message}` };
    return false;
  }
  view.dispatch(edit);
  return true;
}
