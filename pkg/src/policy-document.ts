// The type of a policy that is written as an object. The build generates its parts from the JSON Schema.

import type { Root } from './generated/policy.js';

// An interface would not pass for a `Record<string, unknown>`, and so for a `PolicyInput`. A mapped type does.
/** A profile as an object, exactly as the JSON Schema has it. */
export type PolicyDocument = { [Key in keyof Root]: Root[Key] };

/**
 * The same keys as `T`, with the values that TypeScript infers for a variable: any string where `T`
 * names some, and arrays that are read-only. What only loading can check is left to it.
 */
export type Widened<T> = T extends string
  ? T | (string & {})
  : T extends readonly (infer Item)[]
    ? readonly Widened<Item>[]
    : T extends object
      ? { readonly [Key in keyof T]?: Widened<T[Key]> | null | undefined } | UnknownKeys
      : T;

/**
 * Takes a `Record<string, unknown>`, whose keys cannot be checked. Naming that type instead would let
 * every object literal through, misspelt or not.
 */
export interface UnknownKeys {
  readonly [Symbol.toStringTag]?: undefined;
}
