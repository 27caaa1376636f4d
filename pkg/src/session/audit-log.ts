import { fault, messageOf } from '../errors.js';
import type { Recorded } from '../generated/protocol.js';
import { type Handle, request } from '../module.js';
import { namesOf, requireSystem } from '../system.js';

/** Writes each event of a session in this process, with its answer, before the answer is given. */
export class AuditLog {
  /** The log's file, which an agent must not change unasked. */
  readonly files: string[] = [];
  readonly #write: (line: string) => void;
  /** A line whose write failed. The chain would break without it, so it goes before any other. */
  #unwritten?: string;

  constructor(log: string | ((line: string) => void)) {
    if (typeof log !== 'string') {
      this.#write = log;
      return;
    }
    const host = requireSystem('An audit log file');
    const { fs } = host;
    const file = host.path.resolve(log);
    const append = (text: string) => fs.appendFileSync(file, text, { mode: 0o600 });
    orStoreFault(() => {
      append('');
      if (fs.statSync(file).isFile()) fs.chmodSync(file, 0o600);
    });
    this.files = namesOf(host, file);
    this.#write = (line) => append(`${line}\n`);
  }

  record(session: Handle, event: string): string {
    this.#flush();
    const record = { session: session.id, event: event.toWellFormed() };
    const { answer, entry } = request<Recorded>({ record });
    this.#unwritten = entry?.line;
    this.#flush();
    return answer;
  }

  #flush(): void {
    const line = this.#unwritten;
    if (line !== undefined) orStoreFault(() => this.#write(line));
    this.#unwritten = undefined;
  }
}

function orStoreFault(write: () => void): void {
  try {
    write();
  } catch (error) {
    throw fault('store', `The audit log cannot be written: ${messageOf(error)}.`, error);
  }
}
