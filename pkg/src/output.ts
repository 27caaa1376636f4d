// A tool's output as JSON text, for the driver to digest. The gate only compares outputs, to tell a
// loop from progress, so what JSON cannot hold is described: a tool's result is never an error.

import { MAX_OUTPUT_BYTES } from './generated/protocol.js';
import { request } from './module.js';
import { attempt, randomId } from './system.js';

export function textOfOutput(output: unknown): string {
  const text = attempt(() => {
    const whole = JSON.stringify(describe(output, new Map()));
    return whole.length > MAX_OUTPUT_BYTES ? JSON.stringify(digestsOf(whole)) : whole;
  });
  return text ?? likeNoOther();
}

/** Stands in for an output that cannot be read or sent, which must not look like a repeat. */
export function likeNoOther(): string {
  return JSON.stringify(randomId());
}

/** The digest of each piece. Bytes go as text, in an encoding that has a character for each. */
function digestsOf(content: string | Uint8Array): string[] {
  const digests: string[] = [];
  for (let start = 0; start < content.length; start += MAX_OUTPUT_BYTES) {
    const piece = content.slice(start, start + MAX_OUTPUT_BYTES);
    const text =
      typeof piece === 'string' ? piece.toWellFormed() : new TextDecoder('latin1').decode(piece);
    digests.push(request({ digest: { text } }));
  }
  return digests;
}

/** `seen` numbers the objects so far, so that one that is met again is not walked again. */
function describe(value: unknown, seen: Map<object, number>): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (Number.isFinite(value)) return value;
  if (typeof value !== 'object') return `${typeof value} ${String(value)}`;
  if (seen.has(value)) return `object ${seen.get(value)}`;
  seen.set(value, seen.size);

  if (value instanceof ArrayBuffer) return digestsOf(new Uint8Array(value));
  if (ArrayBuffer.isView(value)) {
    return digestsOf(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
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
