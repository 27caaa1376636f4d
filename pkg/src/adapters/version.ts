// Turns away a framework that is too old, on which the gate would fail without a word. A version is
// known by an export, since a bundle or an edge runtime has no package.json to read. Exports
// that old versions lack are read from a namespace, or linking would fail before this can explain.

import { fault } from '../errors.js';

export interface Requirement {
  /** The package's name. */
  name: string;
  /** The oldest version that the adapter supports. */
  since: string;
  /** What else it may take to get that version. */
  advice?: string;
}

/** @throws {ToolgateError} unless the installed version `isRecent`. */
export function requireVersion({ name, since, advice }: Requirement, isRecent: boolean): void {
  if (isRecent) return;
  const message = `toolgate supports \`${name}\` ${since} and later, and an older version is installed. Run \`npm install ${name}@latest\`.`;
  throw fault('bad_argument', advice ? `${message} ${advice}` : message);
}
