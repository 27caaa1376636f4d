import { signal } from '@preact/signals';
import { assign } from '../state/draft';
import { openFiles } from './replay';

export const isDragging = signal(false);

/** Takes files that are dropped anywhere on the page, but for YAML that is dropped in the editor. */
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

function take(event: DragEvent): void {
  isDragging.value = false;
  const files = [...(event.dataTransfer?.files ?? [])];
  const isInEditor = event.target instanceof Element && event.target.closest('.cm-content');
  if (!files.length || (isInEditor && files.every(({ name }) => /\.ya?ml$/.test(name)))) return;
  event.preventDefault();
  event.stopPropagation();
  openFiles(files);
  assign({ tab: 'trace' });
}
