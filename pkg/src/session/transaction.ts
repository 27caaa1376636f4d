// Takes a driver's steps from `open` until its session's lock in the store ends.

import type { Driver, Progress } from '../driver.js';
import { fault } from '../errors.js';
import type { Store, StoreInParts } from '../store/store.js';

/** The driver goes on only once the store has committed. */
export async function transact(store: Store, id: string, driver: Driver): Promise<Progress> {
  const inParts = store.inParts?.();
  const progress = await (inParts
    ? transactInParts(inParts, id, driver)
    : transactWhole(store, id, driver));
  if (progress === undefined) throw fault('store', `The store did not read the session \`${id}\`.`);
  return isWriting(progress) ? driver.resume() : progress;
}

async function transactWhole(store: Store, id: string, driver: Driver) {
  let progress: Progress | undefined;
  await store.transact(id, (snapshot, now) => {
    if (progress !== undefined) {
      if (!isWriting(progress)) return undefined;
      // A store that takes no lock calls again when another has written first.
      driver.resume({ conflict: true });
    }
    progress = driver.resume({ snapshot, now });
    return progress === driver && 'commit' in driver.step ? driver.step.commit : undefined;
  });
  return progress;
}

async function transactInParts(store: StoreInParts, id: string, driver: Driver) {
  let progress: Progress | undefined;
  await store(id, async ({ head, now, readRequests }) => {
    progress = driver.resume({ snapshot: head, now, in_parts: true });
    while (progress === driver && 'requests' in driver.step) {
      progress = driver.resume({ requests: await readRequests(driver.step.requests) });
    }
    return progress === driver && 'save' in driver.step ? driver.step.save : undefined;
  });
  return progress;
}

function isWriting(progress: Progress): boolean {
  return typeof progress !== 'string' && ('commit' in progress.step || 'save' in progress.step);
}
