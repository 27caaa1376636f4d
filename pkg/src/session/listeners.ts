// Passes a session's news on to whoever listens.

import type { News } from '../generated/protocol.js';
import type { HostOptions } from './types.js';

/** The field of a `drive` that asks for news, with a comma after it, or else nothing. */
export function listensField({ onDecision, onRequest, telemetry }: HostOptions): string {
  return onDecision || onRequest || telemetry ? '"listens":true,' : '';
}

export function tell({ onDecision, onRequest, telemetry }: HostOptions, all: News[]): void {
  for (const news of all) {
    // Telemetry is first, since a listener may change what it is given.
    if ('decision' in news) {
      void heedlessOfErrors(() => telemetry?.onDecision(news.decision));
      void heedlessOfErrors(() => onDecision?.(news.decision));
    } else {
      void heedlessOfErrors(() => telemetry?.onRequest(news.request));
      void heedlessOfErrors(() => onRequest?.(news.request));
    }
  }
}

/** What a listener hears of has happened, so its failure must not keep the answer from the caller. */
export async function heedlessOfErrors(listen: () => unknown): Promise<void> {
  try {
    await listen();
  } catch (error) {
    reportListenerError(error);
  }
}

export function reportListenerError(error: unknown): void {
  console.error('toolgate: a listener failed.', error);
}
