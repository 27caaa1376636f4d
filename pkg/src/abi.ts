// The host's side of docs/abi.md: text in, text out.

/** Inputs that are sure to fit share one buffer, so that an event costs a single call into the module. */
const BUFFER_BYTES = 32 << 10;
/** What one UTF-16 unit can take in UTF-8. */
const MAX_BYTES_PER_UNIT = 3;

interface Exports {
  memory: WebAssembly.Memory;
  toolgate_alloc(length: number): number;
  toolgate_free(address: number, length: number): void;
  toolgate_call(target: number, address: number, length: number): bigint;
}

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** Splits a call's result into its halves with no BigInt arithmetic, which would allocate. */
const packed = new DataView(new ArrayBuffer(8));

export class Abi {
  readonly #exports: Exports;
  readonly #buffer: number;
  /** Views of the whole memory and of the shared buffer. They become empty when the memory grows. */
  #bytes = new Uint8Array();
  #input = new Uint8Array();

  constructor(module: WebAssembly.Module) {
    this.#exports = new WebAssembly.Instance(module, {}).exports as unknown as Exports;
    this.#buffer = this.#exports.toolgate_alloc(BUFFER_BYTES) >>> 0;
    if (this.#buffer === 0) throw new Error('it has no memory for input');
  }

  /** The answer, or none if the module has no room for the input. Whatever is thrown is a trap. */
  call(target: number, input: string): string | undefined {
    if (input.length * MAX_BYTES_PER_UNIT > BUFFER_BYTES) return this.#callLarge(target, input);
    this.#refreshViews();
    const { written } = encoder.encodeInto(input, this.#input);
    return this.#read(this.#exports.toolgate_call(target, this.#buffer, written));
  }

  #callLarge(target: number, input: string): string | undefined {
    const encoded = encoder.encode(input);
    const address = this.#exports.toolgate_alloc(encoded.length) >>> 0;
    if (address === 0) return undefined;
    this.#refreshViews();
    this.#bytes.set(encoded, address);
    const answer = this.#read(this.#exports.toolgate_call(target, address, encoded.length));
    this.#exports.toolgate_free(address, encoded.length);
    return answer;
  }

  #read(answer: bigint): string {
    packed.setBigInt64(0, answer);
    const address = packed.getUint32(0);
    this.#refreshViews();
    return decoder.decode(this.#bytes.subarray(address, address + packed.getUint32(4)));
  }

  #refreshViews(): void {
    if (this.#bytes.length > 0) return;
    this.#bytes = new Uint8Array(this.#exports.memory.buffer);
    this.#input = this.#bytes.subarray(this.#buffer, this.#buffer + BUFFER_BYTES);
  }
}
