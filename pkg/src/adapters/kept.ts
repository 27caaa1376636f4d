// What a store cannot hold of a waiting call. The process that queued the call keeps it, so that an
// answer in the same process need not bring it.

import { MAX_PENDING_REQUESTS } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import type { ToolOptions } from './options.js';

export interface Kept {
  options: ToolOptions;
  context: unknown;
}

const kept = new WeakMap<BaseSession, Map<string, Kept>>();

export function keep(session: BaseSession, request: string, entry: Kept): void {
  const byRequest = kept.get(session) ?? new Map<string, Kept>();
  kept.set(session, byRequest.set(request, entry));
  const [oldest] = byRequest.keys();
  if (oldest !== undefined && byRequest.size > MAX_PENDING_REQUESTS) byRequest.delete(oldest);
}

export function keptFor(session: BaseSession, request: string): Kept | undefined {
  return kept.get(session)?.get(request);
}

export function forget(session: BaseSession, request: string): void {
  kept.get(session)?.delete(request);
}
