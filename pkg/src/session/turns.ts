// Calls that ran side by side would each be judged on the facts from before the others, so a call
// whose facts are looked up takes a turn, from that look-up until its result.

import type { AsyncLocalStorage } from 'node:async_hooks';
import { Queue } from '../queue.js';
import type { BaseSession } from './base.js';

/** The turns that the running code is inside, where the runtime can tell. It is made at the first turn. */
let enclosing: AsyncLocalStorage<symbol[]> | undefined;

function inside<T>(turn: symbol, work: () => T): T {
  const hooks = enclosing ? undefined : globalThis.process?.getBuiltinModule?.('node:async_hooks');
  if (hooks) enclosing = new hooks.AsyncLocalStorage();
  return enclosing ? enclosing.run([...(enclosing.getStore() ?? []), turn], work) : work();
}

/** A queue in which work that is started by the work whose turn it is does not wait for it. */
export class TurnQueue {
  readonly #queue = new Queue();
  #turn?: symbol;

  /** Whether the code that asks runs inside the present turn. */
  get isEntered(): boolean {
    return enclosing?.getStore()?.some((turn) => turn === this.#turn) ?? false;
  }

  add<T>(work: () => Promise<T>): Promise<T> {
    if (this.isEntered) return work();
    return this.#queue.add(async () => {
      this.#turn = Symbol();
      try {
        return await inside(this.#turn, work);
      } finally {
        this.#turn = undefined;
      }
    });
  }
}

const queues = new WeakMap<BaseSession, Map<string, TurnQueue>>();

/** The queue of one tool's calls in one session. */
export function turnsOf(session: BaseSession, tool: string): TurnQueue {
  const byTool = queues.get(session) ?? new Map<string, TurnQueue>();
  queues.set(session, byTool);
  const queue = byTool.get(tool) ?? new TurnQueue();
  byTool.set(tool, queue);
  return queue;
}
