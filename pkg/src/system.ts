// Node's own modules, where the runtime has them. They are looked up, not imported, so that the
// same code bundles for a browser.

import { fault } from './errors.js';

export interface System {
  fs: typeof import('node:fs');
  path: typeof import('node:path');
  process: NodeJS.Process;
}

let found: System | undefined;

export function system(): System | undefined {
  const { process } = globalThis;
  const fs = found ? undefined : process?.getBuiltinModule?.('node:fs');
  if (fs) found = { fs, path: process.getBuiltinModule('node:path'), process };
  return found;
}

export function requireSystem(purpose: string): System {
  const host = system();
  if (!host) throw fault('bad_argument', `${purpose} needs a file system, and there is none here.`);
  return host;
}

/** The value of `look`, or none if the system refuses, as for a missing file. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function environment(name: string): string | undefined {
  // Deno throws where reading the environment was not permitted.
  return attempt(() => globalThis.process?.env[name]) || undefined;
}

/** Not `crypto.randomUUID`, which a browser withholds from a page served over plain HTTP. */
export function randomId(): string {
  const words = crypto.getRandomValues(new Uint32Array(4));
  return Array.from(words, (word) => word.toString(16).padStart(8, '0')).join('');
}
