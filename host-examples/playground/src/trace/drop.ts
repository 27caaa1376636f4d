import { signal } from '@preact/signals';
import { assign } from '../state/draft';
import { isPolicyFile, openPolicy } from '../state/file';
import { droppedItems, fromDrop } from './input';
import { openInput } from './replay';

export const isDragging = signal(false);

/** Takes what is dropped anywhere on the page: YAML as the policy, and the rest as traces. */
export function acceptDrops(): void {
  addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    isDragging.value = true;
  });
  addEventListener('dragleave', () => {
    isDragging.value = false;
  });
  addEventListener('drop', take, { capture: true });
}

async function take(event: DragEvent): Promise<void> {
  isDragging.value = false;
  const items = event.dataTransfer ? droppedItems(event.dataTransfer) : [];
  if (!items.length) return;
  event.preventDefault();
  event.stopPropagation();
  // The policy comes first, so that traces dropped with it are replayed under it.
  await openPolicy(items.filter((item) => item instanceof File).filter(isPolicyFile));
  const traces = items.filter((item) => !(item instanceof File && isPolicyFile(item)));
  if (!traces.length) return;
  assign({ tab: 'trace' });
  openInput(await fromDrop(traces));
}
