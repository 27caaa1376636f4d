// Takes a driver's steps from `open` until its session's lock in the store ends.

import type { Driver, Progress, Reply } from '../driver.js';
import { fault } from '../errors.js';
import type { Step } from '../generated/protocol.js';
import type { StoreInParts } from '../store/parts.js';
import { partsOf } from '../store/records.js';
import type { Store } from '../store/store.js';

/** The driver goes on only once the store has committed. */
export async function transact(store: Store, id: string, driver: Driver): Promise<Progress> {
  const inParts = partsOf(store);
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
  await store.transact(id, async ({ head, now, fleet, readRequests, readRecords }) => {
    let reply: Reply = { snapshot: head, now, fleet, in_parts: true };
    for (;;) {
      progress = driver.resume(reply);
      const step = stepOf(progress);
      if (!step) return undefined;
      if ('requests' in step) reply = { requests: await readRequests(step.requests) };
      else if ('records' in step) reply = { records: await readRecords(step.records) };
      else return 'save' in step ? step.save : undefined;
    }
  });
  return progress;
}

function stepOf(progress: Progress): Step | undefined {
  return typeof progress === 'string' ? undefined : progress.step;
}
