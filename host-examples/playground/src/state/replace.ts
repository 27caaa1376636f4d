// The one way in which the page puts other text in the place of a draft.

import { assign, type Fields, hasSameText, holdsWork, snapshot } from './draft';
import { keep } from './earlier';
import { notice } from './notice';
import { dropStaleAnswers } from './policy';

/** Keeps the draft among the earlier ones, and offers it back. `news` says what happened. */
export function replaceDraft(fields: Partial<Fields>, news: string): void {
  const before = snapshot();
  if (!hasSameText(before, { ...before, ...fields })) setAside(before, news);
  assign(fields);
  dropStaleAnswers();
}

export function setAside(fields: Fields, news: string): void {
  const undo = () => replaceDraft(fields, 'Your draft is back.');
  if (!holdsWork(fields)) {
    notice.value = undefined;
  } else if (keep(fields, 'replaced')) {
    notice.value = { text: `${news} What it replaced is kept under Drafts.`, undo };
  } else {
    notice.value = { text: `${news} What it replaced could not be saved.`, undo };
  }
}
