// A query whose messages the gate hears first.

import type { Query, SDKMessage } from '@anthropic-ai/claude-agent-sdk';

type Next = Promise<IteratorResult<SDKMessage, void>>;

/**
 * Claude Code goes on whether or not its messages are read. So `hear` gets each as it comes, and a
 * slow reader does not leave calls to be judged on an old balance.
 */
export function overheard(query: Query, hear: (message: SDKMessage) => Promise<void>): Query {
  const source = query.next.bind(query);
  const unread: Next[] = [];

  async function read(): Next {
    const next = await source();
    if (next.done) return next;
    await hear(next.value);
    readAhead();
    return next;
  }

  function readAhead(): void {
    const next = read();
    // The reader gets the error in its place among the messages.
    next.catch(() => {});
    unread.push(next);
  }

  readAhead();
  let last: Promise<unknown> = Promise.resolve();
  return Object.assign(query, {
    next(): Next {
      const next = last.then(() => unread.shift() ?? source());
      last = next.catch(() => {});
      return next;
    },
    [Symbol.asyncIterator]: () => query,
  });
}
