// A stream followed to its end, however that comes. Not every runtime tells a TransformStream of a cancel.

/** Passes a stream on, and calls `onEnd` as it closes, breaks, or is given up by a cancel or the `signal`. */
export function watched<Part>(
  stream: ReadableStream<Part>,
  signal: AbortSignal | undefined,
  onEnd: (how: 'ended' | 'given up') => Promise<void>,
): ReadableStream<Part> {
  const reader = stream.getReader();
  const end: typeof onEnd = (how) => {
    signal?.removeEventListener('abort', giveUp);
    return onEnd(how);
  };
  // After an abort, the SDK may neither read the stream nor cancel it.
  const giveUp = () => end('given up');
  if (signal?.aborted) giveUp();
  else signal?.addEventListener('abort', giveUp);

  return new ReadableStream({
    async pull(next) {
      const { done, value } = await reader.read().catch(async (error) => {
        await end('ended');
        throw error;
      });
      if (!done) return next.enqueue(value);
      await end('ended');
      next.close();
    },
    async cancel(reason) {
      await Promise.all([reader.cancel(reason), giveUp()]);
    },
  });
}
