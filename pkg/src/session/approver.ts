// Puts one of the driver's questions to an approver.

import type { Pending } from '../generated/protocol.js';
import type { Approver, Resolution } from './types.js';

/** The longest delay that `setTimeout` keeps. */
const MAX_DELAY = 2 ** 31 - 1;

/** The answer when there is nobody to ask. */
export const NOBODY: Resolution = Object.freeze({ approve: false, no_approver: true });

/** The approver's answer, or none if it has not come within `wait` milliseconds. */
export async function consult(
  approver: Approver,
  pending: Pending,
  wait = Number.POSITIVE_INFINITY,
): Promise<Resolution | undefined> {
  const expiry = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const expired = new Promise<undefined>((settle) => {
    if (wait > MAX_DELAY) return;
    timer = setTimeout(() => {
      settle(undefined);
      expiry.abort();
    }, wait);
  });
  const answered = async (): Promise<Resolution> => {
    const answer = await approver(pending, { signal: expiry.signal });
    return typeof answer === 'object' && answer !== null ? answer : { approve: answer === true };
  };
  try {
    return await Promise.race([expired, answered()]);
  } finally {
    clearTimeout(timer);
  }
}
