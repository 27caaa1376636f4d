import { fault, messageOf } from './errors.js';
import { type ErrorCode, MAX_DEPTH } from './generated/protocol.js';

/** What JSON would lose, and the keys that lead to it. */
interface Loss {
  what: string;
  path: (string | number)[];
}

/**
 * A value's JSON text. `JSON.stringify` quietly turns NaN into null and a Map into `{}`, so the
 * gate would judge something other than what the tool gets. Such a value is refused with `code`.
 */
export function encode(value: unknown, code: ErrorCode): string {
  let loss: Loss | undefined;
  try {
    loss = findLoss(value, 0);
    if (!loss) return JSON.stringify(value);
  } catch (error) {
    throw fault(code, `The value cannot be written as JSON: ${messageOf(error)}.`, error);
  }
  const place = loss.path.length ? `\`${loss.path.slice(0, 8).join('.')}\`` : 'The value';
  throw fault(code, `${place} is ${loss.what}, which JSON cannot hold.`);
}

function findLoss(value: unknown, depth: number): Loss | undefined {
  switch (typeof value) {
    case 'string':
    case 'boolean':
      return undefined;
    case 'number':
      return Number.isFinite(value) ? undefined : { what: String(value), path: [] };
    case 'object':
      return value === null ? undefined : findLossWithin(value, depth + 1);
    default:
      return { what: value === undefined ? 'undefined' : `a ${typeof value}`, path: [] };
  }
}

function findLossWithin(value: object, depth: number): Loss | undefined {
  if (depth > MAX_DEPTH) {
    return { what: `circular or nested more than ${MAX_DEPTH} levels deep`, path: [] };
  }
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const loss = findLoss(value[index], depth);
      if (loss) return under(index, loss);
    }
    return undefined;
  }
  if (!isPlain(value)) {
    // A Date or a URL says what its JSON is. Another instance may keep its content out of sight.
    const json = 'toJSON' in value && typeof value.toJSON === 'function' ? value.toJSON() : null;
    if (json !== null) return findLoss(json, depth);
    return { what: `an instance of ${value.constructor?.name}`, path: [] };
  }
  for (const key in value) {
    // A property that is undefined is one that was left out.
    const loss = value[key] === undefined ? undefined : findLoss(value[key], depth);
    if (loss) return under(key, loss);
  }
  return undefined;
}

function under(key: string | number, loss: Loss): Loss {
  loss.path.unshift(key);
  return loss;
}

/** Whether this is an object literal, from this realm or another. */
function isPlain(value: object): value is Record<string, unknown> {
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || !prototype || !Object.getPrototypeOf(prototype);
}
