// The page's one CodeMirror view, kept in step with the draft.

import { autocompletion, closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { lintKeymap, setDiagnostics } from '@codemirror/lint';
import { Transaction } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { effect } from '@preact/signals';
import type { Diagnostic, Location } from 'toolgate/slim';
import { draft } from '../state/draft';
import { notice } from '../state/notice';
import { diagnostics, FILE, isStale } from '../state/policy';
import { append } from './append';
import { complete } from './completion';
import { light, lighting, setLight } from './lighting';
import { rangeOf } from './places';

// Tab is left unbound, so that the keyboard can leave the editor.
const view = new EditorView({
  extensions: [
    lineNumbers(),
    highlightSpecialChars(),
    history(),
    yaml(),
    syntaxHighlighting(classHighlighter),
    bracketMatching(),
    closeBrackets(),
    autocompletion({ override: [complete], icons: false }),
    lighting,
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': 'Policy', tabindex: '0' }),
    EditorView.updateListener.of(({ docChanged, state }) => {
      // The view takes no transaction while it tells of one, and the draft's watchers send some.
      if (docChanged) queueMicrotask(() => view.state.doc === state.doc && publish());
    }),
  ],
});

function publish(): void {
  draft.policy.value = view.state.doc.toString();
}

export function mountEditor(parent: HTMLElement): () => void {
  parent.append(view.dom);
  let isFirst = true;
  return effect(() => {
    const insert = draft.policy.value;
    if (insert !== view.state.doc.toString()) {
      const changes = { from: 0, to: view.state.doc.length, insert };
      view.dispatch({ changes, annotations: Transaction.addToHistory.of(!isFirst) });
    }
    isFirst = false;
    const lit = light.value?.location.file === FILE && !isStale.value ? light.value : null;
    const own = diagnostics.value.filter(({ location }) => location.file === FILE);
    view.dispatch(setDiagnostics(view.state, own.map(underline)), {
      effects: setLight.of(lit),
    });
    if (lit && !view.hasFocus) bringIntoView(lit.location);
  });
}

function underline({ severity, message, hint, location }: Diagnostic) {
  const text = hint ? `${message}\n${hint}` : message;
  return { ...rangeOf(view.state.doc, location), severity, message: text };
}

/** Scrolls the editor alone: on a phone, the page must stay where the reader is. */
function bringIntoView(location: Location): void {
  const { top, bottom } = view.lineBlockAt(rangeOf(view.state.doc, location).from);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (top < scrollTop || bottom > scrollTop + clientHeight) {
    view.scrollDOM.scrollTop = top - clientHeight / 2;
  }
}

/** Selects a place and moves the keyboard there. */
export function reveal(location: Location): void {
  const { from, to } = rangeOf(view.state.doc, location);
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  view.focus();
}

/** Adds to one of the policy's lists, as an edit that can be undone. */
export function addTo(key: string, value: unknown): void {
  const changes = append(view.state.doc.toString(), key, value);
  if (changes) view.dispatch({ changes });
  else
    notice.value = { text: `To add to \`${key}\`, write the policy as a map with a list there.` };
}
