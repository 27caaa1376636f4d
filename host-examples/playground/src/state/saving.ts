// Keeps edits across reloads. A reload brings back what its own tab had, and a new tab opens the
// draft whose policy was edited last. What any other tab holds is kept as an earlier draft.
// Edits to a shared link go back into the link, so that opening one leaves the own draft alone.

import { effect, signal } from '@preact/signals';
import {
  assign,
  type Fields,
  firstDraft,
  hasSameText,
  holdsWork,
  readDraft,
  snapshot,
} from './draft';
import { keep, supersede } from './earlier';
import { linkTo, onScreen, PREFIX, readLink } from './link';
import { notice } from './notice';
import { replaceDraft, setAside } from './replace';
import { onStored, recall, store } from './storage';

/** Whether the page shows a link's draft rather than the visitor's own. */
export const isShared = signal(false);
/** Whether another tab has saved a policy that differs from this tab's. */
export const isBehind = signal(false);
export const isUnsaved = signal(false);

export async function restore(): Promise<void> {
  const shared = location.hash.startsWith(PREFIX) ? await linkedDraft() : undefined;
  isShared.value = shared !== undefined;
  assign(shared ?? ownDraft());
  addEventListener('hashchange', () => location.reload());
}

export function saveEdits(): void {
  let previous = snapshot();
  effect(() => {
    const [before, now] = [previous, snapshot()];
    previous = now;
    if (isShared.value) return saveInLink(before, now);
    saveOwn(before, now);
    return undefined;
  });
  onStored('draft', () => {
    if (isShared.value) return;
    isBehind.value = (savedDraft() ?? previous).policy !== previous.policy;
    if (isBehind.value) isUnsaved.value = !keep(previous, 'tab');
  });
}

async function linkedDraft(): Promise<Fields | undefined> {
  // The link holds only what was on screen, and the tab remembers the rest.
  const remembered = parse(recall('link-draft', 'sessionStorage'));
  if (remembered && recall('link', 'sessionStorage') === location.hash) return remembered;
  try {
    return readDraft(JSON.parse(await readLink(location.hash)));
  } catch {
    notice.value = { text: 'That link is cut short, damaged or too large, so it was not opened.' };
    return undefined;
  }
}

function ownDraft(): Fields {
  const json = recall('draft');
  const saved = parse(json);
  if (json && !saved) {
    keep({ ...firstDraft(), policy: json }, 'replaced');
    notice.value = { text: 'The saved draft could not be read. Its text is kept under Drafts.' };
  }
  const thisTabs = parse(recall('draft', 'sessionStorage'));
  if (thisTabs && holdsWork(thisTabs)) return thisTabs;
  return saved ?? firstDraft();
}

const savedDraft = () => parse(recall('draft'));

function parse(json: string | undefined): Fields | undefined {
  try {
    return readDraft(JSON.parse(json ?? ''));
  } catch {
    return undefined;
  }
}

function saveOwn(before: Fields, now: Fields): void {
  const json = JSON.stringify(now);
  store('draft', json, 'sessionStorage');
  const saved = savedDraft();
  if (!saved || hasSameText(saved, before) || hasSameText(saved, now)) {
    isUnsaved.value = !store('draft', json);
  } else if (now.policy === before.policy) {
    // Another tab has saved since. A click or a call here does not make this the latest draft.
    isUnsaved.value = !keepOpenDraft(before, now, 'tab');
  } else if (keep(saved, 'tab')) {
    supersede(before);
    isUnsaved.value = !store('draft', json);
  } else {
    isUnsaved.value = true;
  }
  isBehind.value = !isUnsaved.peek() && (savedDraft() ?? now).policy !== now.policy;
}

function keepOpenDraft(before: Fields, now: Fields, origin: 'tab' | 'link'): boolean {
  if (!hasSameText(before, now)) supersede(before);
  return keep(now, origin);
}

function saveInLink(before: Fields, now: Fields): () => void {
  // Nothing else would bring an edit back once its tab is closed.
  if (!hasSameText(before, now)) keepOpenDraft(before, now, 'link');
  const remember = () => {
    const isStored = store('link-draft', JSON.stringify(now), 'sessionStorage');
    store('link', isStored ? location.hash : '', 'sessionStorage');
  };
  remember();
  let isLatest = true;
  void linkTo(onScreen(now)).then((link) => {
    if (!isLatest) return;
    history.replaceState(null, '', link);
    remember();
  });
  return () => {
    isLatest = false;
  };
}

export function openLatest(): void {
  replaceDraft(savedDraft() ?? {}, 'This is the other tab’s draft.');
  isBehind.value = false;
}

/** Drops the link from the address, and goes on with its draft or with the visitor's own. */
export function leaveLink(chosen: 'shared' | 'own'): void {
  history.pushState(null, '', location.pathname + location.search);
  if (chosen === 'own') {
    location.reload();
    return;
  }
  const [shared, own] = [snapshot(), ownDraft()];
  const saved = savedDraft();
  if (!hasSameText(own, shared)) setAside(own, 'The link’s policy is your draft.');
  if (!saved || keep(saved, 'tab')) store('draft', JSON.stringify(shared));
  isShared.value = false;
}
