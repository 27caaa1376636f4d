// Drafts that something took the place of. Each has a key of its own in local storage, so two
// tabs that keep one at the same moment cannot overwrite each other.

import { type Fields, hasSameText, holdsWork, readDraft } from './draft';
import { forget, namesFrom, recall, store } from './storage';

export const MAX_DRAFTS = 20;
/** Browsers give a site about five million, and the current draft needs its share. */
const MAX_CHARACTERS = 2_000_000;
const START = 'earlier.';

/** A draft from a `tab` or a `link` may still be open there. One that was `replaced` is at rest. */
export type Origin = 'replaced' | 'tab' | 'link';

export interface Earlier {
  name: string;
  fields: Fields;
  origin: Origin;
  keptAt: number;
}

/** The latest comes first. */
export function earlierDrafts(): Earlier[] {
  return namesFrom(START)
    .flatMap((name) => read(name) ?? [])
    .sort((one, other) => other.keptAt - one.keptAt);
}

function read(name: string): Earlier | undefined {
  try {
    const { fields, origin, keptAt } = JSON.parse(recall(name) ?? '');
    return { name, fields: readDraft(fields), origin, keptAt: Number(keptAt) || 0 };
  } catch {
    return undefined;
  }
}

/** Says whether the draft's text is safe, which it is if there is none to lose. */
export function keep(fields: Fields, origin: Origin): boolean {
  if (!holdsWork(fields)) return true;
  const twins = earlierDrafts().filter((earlier) => hasSameText(earlier.fields, fields));
  if (twins.length && origin !== 'replaced') return true;
  const name = START + crypto.getRandomValues(new Uint32Array(2)).join('-');
  if (!store(name, JSON.stringify({ fields, origin, keptAt: Date.now() }))) return false;
  for (const twin of twins) forget(twin.name);
  trim();
  return true;
}

/** Drops the copy of an open draft that has been edited since, so that typing fills no list. */
export function supersede(fields: Fields): void {
  for (const earlier of earlierDrafts()) {
    if (earlier.origin !== 'replaced' && hasSameText(earlier.fields, fields)) forget(earlier.name);
  }
}

function trim(): void {
  let characters = 0;
  for (const [index, { name }] of earlierDrafts().entries()) {
    characters += recall(name)?.length ?? 0;
    const isOver = index >= MAX_DRAFTS || characters > MAX_CHARACTERS;
    if (isOver && index > 0) forget(name);
  }
}
