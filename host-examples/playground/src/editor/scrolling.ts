// Brings a place into view by scrolling the editor alone: on a phone, the page must stay where
// the reader is.

import { EditorView } from '@codemirror/view';

/** CodeMirror lays the place out first, so its height is known even in a long, wrapped policy. */
export const scrollTo = (position: number) => EditorView.scrollIntoView(position, { y: 'center' });

/** Takes over what `scrollTo` asks for. Scrolling to the cursor asks for `nearest`. */
export const scrolling = EditorView.scrollHandler.of((view, { head }, { y }) => {
  if (y !== 'center') return false;
  const line = view.lineBlockAt(head);
  const top = line.top + view.documentPadding.top;
  const { scrollTop, clientHeight } = view.scrollDOM;
  const isInView = top >= scrollTop && top + line.height <= scrollTop + clientHeight;
  if (!isInView) view.scrollDOM.scrollTop = top - Math.max(clientHeight - line.height, 0) / 2;
  return true;
});
