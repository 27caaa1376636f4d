import { signal } from '@preact/signals';
import { assign } from '../state/draft';
import { isPolicyFile, openPolicy } from '../state/file';
import { openFiles } from './replay';

export const isDragging = signal(false);

/** Takes files that are dropped anywhere on the page: YAML as the policy, and the rest as traces. */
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
  const files = [...(event.dataTransfer?.files ?? [])];
  if (!files.length) return;
  event.preventDefault();
  event.stopPropagation();
  // The policy comes first, so that traces dropped with it are replayed under it.
  await openPolicy(files.filter(isPolicyFile));
  const traces = files.filter((file) => !isPolicyFile(file));
  if (!traces.length) return;
  openFiles(traces);
  assign({ tab: 'trace' });
}
