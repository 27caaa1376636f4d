import { Queue } from './queue.js';

/** The part of a Node readable stream that prompting needs. */
export interface Input {
  readonly readableEnded?: boolean;
  readonly destroyed?: boolean;
  on(event: string, listener: (chunk: string | Uint8Array) => void): unknown;
  off(event: string, listener: (chunk: string | Uint8Array) => void): unknown;
  pause(): unknown;
  resume(): unknown;
}

const readers = new WeakMap<Input, LineReader>();

/**
 * Reads lines from a stream for one prompt at a time. Unlike `readline` it listens only while a
 * line is wanted, so it neither keeps the process alive nor drops the lines that come early.
 */
export class LineReader {
  /** The prompts that wait for this stream. */
  readonly prompts = new Queue();
  readonly #input: Input;
  readonly #decoder = new TextDecoder();
  #unread = '';
  #ended = false;

  private constructor(input: Input) {
    this.#input = input;
  }

  /** The one reader of this stream, which every approver on it shares. */
  static of(input: Input): LineReader {
    const reader = readers.get(input) ?? new LineReader(input);
    readers.set(input, reader);
    return reader;
  }

  /** The next line, or none at the end of the input, on an error, or on `signal`. */
  async next(signal?: AbortSignal): Promise<string | undefined> {
    while (!this.#unread.includes('\n') && !signal?.aborted) {
      if (this.#ended || this.#input.readableEnded || this.#input.destroyed) break;
      await this.#fill(signal);
    }
    if (signal?.aborted || !this.#unread) return undefined;
    const [line = '', ...rest] = this.#unread.split('\n');
    this.#unread = rest.join('\n');
    return line.replace(/\r$/, '');
  }

  #fill(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const done = () => {
        for (const [event, listener] of listeners) this.#input.off(event, listener);
        signal?.removeEventListener('abort', done);
        this.#input.pause();
        resolve();
      };
      const data = (chunk: string | Uint8Array) => {
        const isText = typeof chunk === 'string';
        this.#unread += isText ? chunk : this.#decoder.decode(chunk, { stream: true });
        done();
      };
      const end = () => {
        this.#ended = true;
        done();
      };
      const error = () => {
        // Half a line is no answer.
        this.#unread = '';
        end();
      };
      const listeners = Object.entries({ data, end, close: end, error });
      for (const [event, listener] of listeners) this.#input.on(event, listener);
      signal?.addEventListener('abort', done);
      this.#input.resume();
    });
  }
}
