// The type of a policy that is written as an object. The build generates its parts from the JSON Schema.

import type { Root } from './generated/policy.js';

// An interface would not pass for a `Record<string, unknown>`, and so for a `PolicyInput`. A mapped type does.
/** A profile as an object, exactly as the JSON Schema has it. */
export type PolicyDocument = { [Key in keyof Root]: Root[Key] };

/**
 * A profile's own keys, with any values. No type can check the keys of a nested literal and also take
 * an `unknown` or a type parameter in its place, as programs have always been able to give.
 */
export type PolicyKeys = { readonly [Key in keyof Root]?: unknown };

/**
 * Takes a `Record<string, unknown>`, whose keys cannot be checked. Naming that type instead would let
 * every object literal through, misspelt or not.
 */
export interface UnknownKeys {
  readonly [Symbol.toStringTag]?: undefined;
}
