import { fault, messageOf } from '../errors.js';
import { requireSystem } from '../system.js';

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
    this.files = [file];
    this.#write = (line) => append(`${line}\n`);
  }

  append(line: string): void {
    this.#unwritten = line;
    this.flush();
  }

  /** Writes the line whose write failed, if there is one. No event is handled until this works. */
  flush(): void {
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
