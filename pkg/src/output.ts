// A tool's output as JSON text, for the driver to digest. The gate only compares outputs, to tell a
// loop from progress, so what JSON cannot hold is described: a tool's result is never an error.

import { attempt } from './system.js';

/** There is no text for an output that throws when it is read. */
export function textOfOutput(output: unknown): string | undefined {
  return attempt(() => JSON.stringify(describe(output, new Map())));
}

/** `seen` numbers the objects so far, so that one that is met again is not walked again. */
function describe(value: unknown, seen: Map<object, number>): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (Number.isFinite(value)) return value;
  if (typeof value !== 'object') return `${typeof value} ${String(value)}`;
  if (seen.has(value)) return `object ${seen.get(value)}`;
  seen.set(value, seen.size);

  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) {
    // This encoding has a character for each byte.
    return new TextDecoder('latin1').decode(value);
  }
  if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
    return Array.from(value, (item) => describe(item, seen));
  }
  if (value instanceof Error) return String(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') {
    return describe(value.toJSON(), seen);
  }
  const given = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(given.map(([key, item]) => [key, describe(item, seen)]));
}
