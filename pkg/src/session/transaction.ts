// Takes a driver's steps from `open` until its session's lock in the store ends.

import type { Driver, Progress } from '../driver.js';
import { fault } from '../errors.js';
import type { Step } from '../generated/protocol.js';
import type { Store, StoreInParts } from '../store/store.js';

/** The driver goes on only once the store has committed. */
export async function transact(store: Store, id: string, driver: Driver): Promise<Progress> {
  const inParts = store.inParts?.(store.transact);
  const progress = inParts
    ? await transactInParts(inParts, id, driver)
    : await transactWhole(store, id, driver);
  if (progress === undefined) throw fault('store', `The store did not read the session \`${id}\`.`);
  return typeof progress === 'string' ? progress : progress.resume();
}

async function transactWhole(store: Store, id: string, driver: Driver) {
  let progress: Progress | undefined;
  await store.transact(id, (snapshot, now) => {
    if (typeof progress === 'string') return undefined;
    // A store that takes no lock calls again when another has written first.
    if (progress) driver.resume({ conflict: true });
    progress = driver.resume({ snapshot, now });
    const step = stepOf(progress);
    return step && 'commit' in step ? step.commit : undefined;
  });
  return progress;
}

async function transactInParts(store: StoreInParts, id: string, driver: Driver) {
  let progress: Progress | undefined;
  await store(id, async ({ head, now, readRequests }) => {
    progress = driver.resume({ snapshot: head, now, in_parts: true });
    let step = stepOf(progress);
    while (step && 'requests' in step) {
      progress = driver.resume({ requests: await readRequests(step.requests) });
      step = stepOf(progress);
    }
    return step && 'save' in step ? step.save : undefined;
  });
  return progress;
}

function stepOf(progress: Progress): Step | undefined {
  return typeof progress === 'string' ? undefined : progress.step;
}
