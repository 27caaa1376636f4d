import { signal } from '@preact/signals';

/** A message under the header, until it is dismissed or replaced. */
export const notice = signal<{ text: string; undo?: () => void }>();
