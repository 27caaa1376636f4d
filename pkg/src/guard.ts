import type * as protocol from './generated/protocol.js';

/** What a profile's guards say. */
export type GuardResult = protocol.GuardResult;

/** Builds a result by hand, for a host that has guards of its own. */
export const GuardResult = {
  allowed: (): GuardResult => ({ allowed: true, reason: null, requires_approval: false }),
  blocked: (reason: string): GuardResult => ({ allowed: false, reason, requires_approval: true }),
};
