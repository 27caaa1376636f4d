// Middleware before the gate may catch what a model call throws, and make the call again or answer in
// its place. So a request's tries share one turn, and a stop is kept until the run has ended with it.

import type { BaseMessage } from 'langchain';
import type { Gate, Request, Turn } from '../gate.js';
import { stopOf } from '../subagent.js';

export class Turns {
  readonly #gate: Gate;
  /** By the state's messages, which are the same array for each try of a request. */
  readonly #unanswered = new WeakMap<BaseMessage[], Turn>();
  #stopped?: { state: BaseMessage[]; error: unknown };

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  /** @throws {DeniedError} when the agent has to stop. */
  async begin(state: BaseMessage[], request: Request): Promise<Turn> {
    if (this.#stopped?.state === state) throw this.#stopped.error;
    this.#stopped = undefined;
    try {
      const turn = this.#unanswered.get(state) ?? (await this.#gate.turn(request));
      this.#unanswered.set(state, turn);
      return turn;
    } catch (error) {
      if (stopOf(error)) this.#stopped = { state, error };
      throw error;
    }
  }

  /** Any further request on this state is a new turn. */
  end(state: BaseMessage[]): void {
    this.#unanswered.delete(state);
  }

  /** @throws {DeniedError} if the run that ends with these messages was stopped. */
  throwIfStopped(messages: BaseMessage[]): void {
    const last = this.#stopped?.state.at(-1);
    if (last && messages.includes(last)) throw this.#stopped?.error;
  }
}
