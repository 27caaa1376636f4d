// A program has to be able to name every type that the package's public signatures name.

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { folder } from './support.js';
import { unexportedTypes } from './unexported-types.js';

const TYPES = join(import.meta.dirname, '../dist/types');

test('every type in a public signature is exported by an entry', () => {
  const entries = readdirSync(join(TYPES, 'entries')).map((name) => join(TYPES, 'entries', name));
  const found = unexportedTypes(TYPES, entries);
  assert.deepEqual(
    found.map(({ entry, type, namedBy }) => `${basename(entry)}: ${namedBy} names ${type}`),
    [],
  );
});

test('a type that no entry exports is found, however it is named', (t) => {
  const root = folder(t, {
    'main.d.ts': `
      import type { Base, Elsewhere, Options, Same as Original, value } from './inner.js';
      export declare function open<T>(options: Options, more: Elsewhere): Promise<T>;
      export declare class Reader extends Base { finish(): import('./inner.js').Report }
      export type Value = typeof value;
      export type Same = Original;`,
    'other.d.ts': `export type { Elsewhere as Renamed } from './inner.js';`,
    'inner.d.ts': `
      export interface Options { nested: Nested }
      export interface Nested { next?: Nested }
      export declare class Base {}
      export interface Report {}
      export declare const value: 1;
      export interface Elsewhere {}
      export interface Same {}
      export interface Unused {}`,
  });
  const found = unexportedTypes(root, [join(root, 'main.d.ts'), join(root, 'other.d.ts')]);
  assert.deepEqual(found.map(({ type }) => type).sort(), [
    'Base',
    'Nested',
    'Options',
    'Report',
    'value',
  ]);
});
