// A run's context is never stored, and the process that answers its request may not bring one.

import { fault } from '../errors.js';

/** A tool that reads no context runs without it. One that does must not take it for empty. */
export class MissingContext {
  /** What the tool was thrown when it read the context, if it has. */
  error?: Error;
  readonly standIn: object;

  constructor(tool: string, option: string) {
    const refuse = (): never => {
      const message =
        `\`${tool}\` reads the context of its run, which is not stored with its request. ` +
        `Give it to \`answerQueued\` as the option \`${option}\`. ` +
        'The tool had started, so see what it did before you try again.';
      this.error = fault('bad_argument', message);
      throw this.error;
    };
    // `await` and the frameworks look at these in any value that passes through them.
    const isPlumbing = (key: string | symbol) => typeof key === 'symbol' || key === 'then';
    this.standIn = new Proxy(
      {},
      { get: (_, key) => (isPlumbing(key) ? undefined : refuse()), has: refuse, ownKeys: refuse },
    );
  }
}
