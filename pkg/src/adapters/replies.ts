// A model's reply is charged in the store transaction of its first call, where one is about to follow.

import type { Decision, Event, Response } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';

/** One agent's replies, on their way to its session. */
export class Replies {
  readonly #session: BaseSession;
  readonly #agent?: string;
  #held: Event[] = [];
  #timer?: ReturnType<typeof setTimeout>;
  /** What the timer has begun to send. */
  #sending?: Promise<void>;

  constructor(session: BaseSession, agent: string | undefined) {
    this.#session = session;
    this.#agent = agent;
  }

  /** Keeps a reply for the next event. If none has come by the next tick, the reply goes by itself. */
  hold(reply: Response): void {
    this.#held.push(this.#eventOf(reply));
    // One that fails is held again, and the next event reports the fault.
    this.#timer ??= setTimeout(() => {
      this.#sending = this.flush().catch(() => {});
    });
  }

  async send(reply: Response): Promise<void> {
    await this.flush();
    await this.#session.send(this.#eventOf(reply));
  }

  /** Sends what is held, now. */
  async flush(): Promise<void> {
    await this.#sending;
    const replies = this.#take();
    for (const [index, reply] of replies.entries()) {
      try {
        await this.#session.send(reply);
      } catch (error) {
        this.#held.unshift(...replies.slice(index));
        throw error;
      }
    }
  }

  /**
   * Sends a call, after what is held. When that fails, nothing tells how far it got, so the replies
   * are held again: being charged twice is the lesser fault.
   */
  async ahead(call: Event & { event: 'call' }): Promise<Decision> {
    await this.#sending;
    const replies = this.#take();
    if (!replies.length) return this.#session.send(call);
    let decision: Decision | undefined;
    try {
      decision = await this.#session.sendAfter(replies, call);
      return decision;
    } finally {
      if (!decision || decision.code === 'gate_error') this.#held.unshift(...replies);
    }
  }

  #take(): Event[] {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#held.splice(0);
  }

  #eventOf(reply: Response): Event {
    return { event: 'response', agent: this.#agent, ...reply };
  }
}
