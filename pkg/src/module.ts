// The one instance of the wasm module, and the only file that calls into it.

import { Abi } from './abi.js';
import { fault, messageOf, ToolgateError } from './errors.js';
import type { Request } from './generated/protocol.js';
import { encode } from './json.js';

/** The module refuses work before it needs more than this. */
const MEMORY = 1 << 30;

let source: (() => object) | undefined;
let compiled: WebAssembly.Module | undefined;
let instance: Instance | undefined;

/** One life of the module, from its start to a trap. */
class Instance {
  /** What each open session is called, to say which ones a trap took. */
  readonly sessions = new Map<number, string | undefined>();
  /** What ended this instance. */
  trap?: ToolgateError;

  constructor(readonly abi: Abi) {}
}

/** Says where the module's bytes, or the compiled module, come from. It is read at first use. */
export function provide(module: () => object): void {
  source = module;
}

function current(): Instance {
  if (instance && !instance.trap) return instance;
  if (!source) throw fault('bad_argument', 'With `toolgate/slim`, call `init(module)` first.');
  try {
    compiled ??= compile(source());
    const abi = new Abi(compiled);
    abi.call(0, JSON.stringify({ configure: { memory: MEMORY } } satisfies Request));
    instance = new Instance(abi);
    return instance;
  } catch (error) {
    throw fault('trap', `The toolgate module did not start: ${messageOf(error)}.`, error);
  }
}

function compile(module: object): WebAssembly.Module {
  if (module instanceof WebAssembly.Module) return module;
  return new WebAssembly.Module(module as BufferSource);
}

/** Gives up on an instance: after a trap, nothing in its memory can be trusted. */
function abandon(trapped: Instance, cause: unknown): ToolgateError {
  const lost = [...trapped.sessions.values()];
  const named = lost.filter((id) => id !== undefined);
  const more = named.length > 20 ? ', and more' : '';
  const names = named.length ? ` (${named.slice(0, 20).join(', ')}${more})` : '';
  const message =
    `The toolgate module trapped (${messageOf(cause)}). Sessions lost: ${lost.length}${names}. ` +
    'New sessions work, and so does restoring a snapshot.';
  trapped.sessions.clear();
  trapped.trap = fault('trap', message, cause);
  return trapped.trap;
}

function call(live: Instance, target: number, text: string): string {
  let answer: string | undefined;
  try {
    answer = live.abi.call(target, text);
  } catch (error) {
    throw abandon(live, error);
  }
  if (answer === undefined) {
    throw fault('out_of_memory', `The module has no room for ${text.length} characters of input.`);
  }
  return answer;
}

/** Sends any request. `Reply` is the type that the protocol names for it. */
export function request<Reply>(body: Request): Reply {
  const reply = requestText(encode(body, 'bad_argument'));
  if (reply.startsWith('{"error":')) throw new ToolgateError(JSON.parse(reply).error);
  return JSON.parse(reply);
}

/** The same, from text to text. An error is a reply like any other. */
export function requestText(text: string): string {
  return call(current(), 0, text);
}

type HandleKind = 'policy' | 'session' | 'registry' | 'reader' | 'driver';

// Some edge runtimes have no finalisers. There a forgotten handle lasts as long as the isolate.
const finaliser =
  typeof FinalizationRegistry === 'undefined'
    ? undefined
    : new FinalizationRegistry<Parameters<typeof release>>((held) => release(...held));

function release(home: Instance, kind: HandleKind, id: number): void {
  if (home.trap) return;
  if (kind === 'session') home.sessions.delete(id);
  const ending: Request = kind === 'driver' ? { leave: { driver: id } } : { close: { handle: id } };
  try {
    call(home, 0, JSON.stringify(ending));
  } catch {
    // The trap is on record, and whoever next uses this instance hears of it.
  }
}

/** Owns something that is kept in the module, and frees it when closed or collected. */
export class Handle {
  readonly #home = current();
  readonly #id: number;
  readonly #kind: HandleKind;
  #closed = false;

  constructor(kind: HandleKind, id: number) {
    this.#id = id;
    this.#kind = kind;
    if (kind === 'session') this.#home.sessions.set(id, undefined);
    finaliser?.register(this, [this.#home, kind, id], this);
  }

  /** The number to put in a request. A new instance reuses numbers, so a lost one is never given. */
  get id(): number {
    this.check();
    return this.#id;
  }

  /** Throws if it is closed or lost. */
  check(): void {
    if (this.#closed) throw fault('unknown_handle', `This ${this.#kind} is closed.`);
    const { trap } = this.#home;
    if (trap) throw fault('trap', `This ${this.#kind} was lost. ${trap.message}`, trap.cause);
  }

  get lost(): boolean {
    return !this.#closed && this.#home.trap !== undefined;
  }

  /** Names a session, for the report of a trap. */
  name(id: string | undefined): void {
    this.#home.sessions.set(this.#id, id);
  }

  /** Sends a session the text of an event, and gives the text of its answer. */
  send(event: string): string {
    return call(this.#home, this.id, event);
  }

  close(): void {
    if (this.#closed) return;
    this.forget();
    release(this.#home, this.#kind, this.#id);
  }

  /** Lets go of what the module has ended by itself. */
  forget(): void {
    this.#closed = true;
    finaliser?.unregister(this);
  }
}
