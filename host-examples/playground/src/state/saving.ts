// Keeps edits across reloads. Those to a shared link go back into the link, so that opening one
// never overwrites the visitor's own draft.

import { effect, signal } from '@preact/signals';
import { assign, openExample, snapshot } from './draft';
import { linkTo, PREFIX, readLink } from './link';
import { notice } from './notice';
import { recall, store } from './storage';

/** Whether the page shows a link's draft rather than the visitor's own. */
export const isShared = signal(false);

export async function restore(): Promise<void> {
  openExample('developer');
  isShared.value = location.hash.startsWith(PREFIX) && (await openLink());
  if (!isShared.value) openSaved();
  addEventListener('hashchange', () => location.reload());
  effect(save);
}

async function openLink(): Promise<boolean> {
  try {
    const fields = JSON.parse(await readLink(location.hash));
    if (typeof fields.policy !== 'string') throw new TypeError('The link holds no policy.');
    assign(fields);
    return true;
  } catch {
    notice.value = { text: 'That link is cut short, damaged or too large, so it was not opened.' };
    return false;
  }
}

function openSaved(): void {
  try {
    assign(JSON.parse(recall('draft') ?? '{}'));
  } catch {
    notice.value = { text: 'The saved draft could not be read, so this is the first example.' };
  }
}

let hasWarned = false;

function save(): (() => void) | undefined {
  const json = JSON.stringify(snapshot());
  if (isShared.value) {
    let isLatest = true;
    void linkTo(json).then((link) => isLatest && history.replaceState(null, '', link));
    return () => {
      isLatest = false;
    };
  }
  if (!store('draft', json) && !hasWarned) {
    hasWarned = true;
    notice.value = { text: 'This browser is not saving your edits. Download or share the policy.' };
  }
  return undefined;
}

/** Drops the link from the address, and goes on with its draft or with the visitor's own. */
export function leaveLink(keep: 'shared' | 'own'): void {
  history.pushState(null, '', location.pathname + location.search);
  if (keep === 'own') location.reload();
  else isShared.value = false;
}
