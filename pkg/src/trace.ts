import type {
  FullReport,
  FullRow,
  SharedRecord,
  TraceExtras,
  TraceOptions,
} from './generated/protocol.js';
import { Handle, request } from './module.js';
import type { Policy } from './policy.js';

/** The module takes text in pieces of this length, so its memory does not grow with the caller's. */
const PIECE = 1 << 18;

/** What to make of a trace. */
export interface TraceReaderOptions extends Omit<TraceOptions, 'against'>, TraceExtras {
  /** A second policy, whose verdicts are compared with the first's. */
  against?: Policy;
  /** With `verify`: further policies that lines may have run under, from `fleet.policies()`. */
  policies?: SharedRecord[];
}

/**
 * Reads recorded runs under a policy: events, audit logs, transcripts and the logs of coding agents,
 * told apart by content.
 * Nothing in them is run. It keeps none of the text, so a trace may be of any length.
 */
export class TraceReader {
  readonly #handle: Handle;
  #file = 'trace';
  /** Half of a character, where a piece ended between the two. */
  #half = '';

  constructor(policy: Policy, given: TraceReaderOptions = {}) {
    const { lenient, details, overview, since, within, protected: files, ...others } = given;
    const { against, policies = [], ...rest } = others;
    const extras = { lenient, details, overview, since, within, protected: files };
    const options = against ? { ...rest, against: against.compiled.source } : rest;
    const open_trace_with = { policy: policy.compiled.source, options, extras };
    this.#handle = new Handle('reader', request({ open_trace_with }));
    for (const record of policies) request({ add_policy: { reader: this.#handle.id, record } });
  }

  /**
   * Reads the next piece of a file, which may end anywhere. Another name begins another file.
   * With the option `rows`, it returns the decisions that the piece completes.
   *
   * @throws {ToolgateError} `bad_trace`, naming the file and line that cannot be read, unless it is `lenient`.
   */
  feed(text: string, file: string = this.#file): FullRow[] {
    const rows = [file === this.#file ? [] : this.end()];
    this.#file = file;
    for (let start = 0; start < text.length; start += PIECE) {
      const piece = this.#half + text.slice(start, start + PIECE);
      this.#half = /[\ud800-\udbff]/.test(piece.slice(-1)) ? piece.slice(-1) : '';
      rows.push(this.#send(this.#half ? piece.slice(0, -1) : piece, false));
    }
    return rows.flat();
  }

  /** Ends the file, and returns the decisions of a last line that has no line break. */
  end(): FullRow[] {
    const rest = this.#half;
    this.#half = '';
    return this.#send(rest, true);
  }

  /** Gives the report, and closes the reader. */
  finish(): FullReport {
    try {
      this.end();
      return request({ finish: { reader: this.#handle.id } });
    } finally {
      this.close();
    }
  }

  close(): void {
    this.#handle.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #send(text: string, end: boolean): FullRow[] {
    const reader = this.#handle.id;
    return request({ feed: { reader, file: this.#file, text: text.toWellFormed(), end } });
  }
}
