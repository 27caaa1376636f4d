// The module travels inside the code, so that a bundle needs no loader and no second file.

import { provide } from '../module.js';

declare const MODULE_BASE64: string;

provide(() => {
  const text = atob(MODULE_BASE64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
});

export * from '../index.js';
