import { encode } from './json.js';

/** Above this many characters, hashing here costs less than copying into the module. */
const MAX_OUTPUT = 1 << 16;
/** Leaves room below the module's limit for the event that holds the output. */
const MAX_DEPTH = 100;

/**
 * The fields that report a tool's output. The gate only compares outputs, to tell a loop from
 * progress, so whatever is large or is no JSON goes as a digest: a tool's result is never an error.
 */
export function reportOf(output: unknown): { output?: unknown; digest?: string } {
  const hash = new Hash();
  try {
    hash.value(output, 0);
    if (hash.fits) encode(output, 'bad_event');
  } catch {
    hash.fits = false;
  }
  return hash.fits ? { output } : { digest: hash.digest() };
}

/**
 * Two 32-bit multiplicative hashes over a value's structure. It need not be cryptographic, and no
 * synchronous hash is built into every runtime.
 */
class Hash {
  /** Whether all so far is small, shallow and well-formed enough to send as it is. */
  fits = true;
  #low = 0x811c9dc5;
  #high = 0x2545f491;
  #size = 0;
  readonly #seen = new Map<object, number>();

  digest(): string {
    return [this.#size, this.#low, this.#high].map((part) => (part >>> 0).toString(16)).join('-');
  }

  value(value: unknown, depth: number): void {
    if (typeof value !== 'object' || value === null) {
      this.#text(`${typeof value}:`);
      this.#text(String(value));
    } else if (depth > MAX_DEPTH || this.#seen.has(value)) {
      this.fits = false;
      this.#add(this.#seen.get(value) ?? 0);
    } else {
      this.#seen.set(value, this.#size);
      this.#object(value, depth + 1);
    }
    this.#add(0x10000);
  }

  #object(value: object, depth: number): void {
    if (ArrayBuffer.isView(value)) {
      for (const byte of new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) {
        this.#add(byte);
      }
    } else if (value instanceof ArrayBuffer) {
      this.#object(new Uint8Array(value), depth);
    } else if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
      for (const item of value) this.value(item, depth);
    } else if (value instanceof Error) {
      this.#text(String(value));
    } else if ('toJSON' in value && typeof value.toJSON === 'function') {
      this.value(value.toJSON(), depth);
    } else {
      for (const [key, item] of Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) {
        this.#text(key);
        this.value(item, depth);
      }
    }
  }

  #text(text: string): void {
    this.fits &&= text.isWellFormed();
    for (let i = 0; i < text.length; i++) this.#add(text.charCodeAt(i));
  }

  #add(unit: number): void {
    if (++this.#size > MAX_OUTPUT) this.fits = false;
    this.#low = Math.imul(this.#low ^ unit, 0x01000193);
    this.#high = Math.imul(this.#high ^ (this.#high >>> 15) ^ unit, 0x9e3779b1);
  }
}
