// Passes a session's news on to whoever listens.

import type { News } from '../generated/protocol.js';
import type { HostOptions } from './types.js';

/** The field of a `drive` that asks for news, with a comma after it, or else nothing. */
export function listensField({ onDecision, onRequest }: HostOptions): string {
  return onDecision || onRequest ? '"listens":true,' : '';
}

export function tell({ onDecision, onRequest }: HostOptions, all: News[]): void {
  for (const news of all) {
    if ('decision' in news) void heedlessOfErrors(() => onDecision?.(news.decision));
    else void heedlessOfErrors(() => onRequest?.(news.request));
  }
}

/** What a listener hears of has happened, so its failure must not keep the answer from the caller. */
async function heedlessOfErrors(listen: () => unknown): Promise<void> {
  try {
    await listen();
  } catch (error) {
    console.error('toolgate: a listener failed.', error);
  }
}
