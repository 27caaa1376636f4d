// What the engine makes of the editor's text.

import { batch, computed, effect, signal } from '@preact/signals';
import { type Context, checkPolicy, type Diagnostic, loadPolicy, type Policy } from 'toolgate/slim';
import { messageOf } from '../text';
import { draft } from './draft';

/** The name that the engine's locations give the editor's text. */
export const FILE = 'policy.yaml';

/**
 * Where calls are imagined to run. The folders are those of a policy's own tests. A host protects
 * the file that it loads, which is the download, or else has a name that the hook looks for.
 */
export const PLACE = {
  workspace: '/workspace',
  home: '/home/user',
  protected: [FILE, 'toolgate.yaml', 'toolgate.local.yaml'],
} satisfies Context;

export interface Loaded {
  text: string;
  policy: Policy;
}

export const diagnostics = signal<Diagnostic[]>([]);

/** The latest text that loaded. It stays through a half-typed edit, so the page does not flicker. */
export const loaded = signal<Loaded>();

export const isStale = computed(() => loaded.value?.text !== draft.policy.value);

export const testReports = computed(() => loaded.value?.policy.test() ?? []);

export const layerOf = (text: string) => ({ policy: text, name: FILE });

export function followPolicy(): void {
  effect(() => {
    const text = draft.policy.value;
    const { found, policy } = examine(text);
    const previous = loaded.peek();
    batch(() => {
      diagnostics.value = found;
      if (policy) loaded.value = { text, policy };
    });
    if (policy) previous?.policy.close();
  });
}

/** For when another policy has taken the editor's place, whose errors are no half-typed edit. */
export function dropStaleAnswers(): void {
  if (!isStale.value) return;
  const previous = loaded.value;
  loaded.value = undefined;
  previous?.policy.close();
}

/** Why a text does not load, if it does not. */
export function firstError(text: string): Diagnostic | undefined {
  const { found, policy } = examine(text);
  policy?.close();
  return policy ? undefined : found[0];
}

/** Errors come before warnings, and each kind runs from the top of the text down. */
function inReadingOrder(one: Diagnostic, other: Diagnostic): number {
  if (one.severity !== other.severity) return one.severity === 'error' ? -1 : 1;
  return one.location.line - other.location.line || one.location.column - other.location.column;
}

function examine(text: string): { found: Diagnostic[]; policy?: Policy } {
  try {
    const found = checkPolicy([layerOf(text)]).sort(inReadingOrder);
    if (found.some(({ severity }) => severity === 'error')) return { found };
    return { found, policy: loadPolicy([layerOf(text)]) };
  } catch (error) {
    const location = { file: FILE, line: 1, column: 1, length: 0 };
    return { found: [{ severity: 'error', message: messageOf(error), location }] };
  }
}
