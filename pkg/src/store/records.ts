// Has the module act on a record of a store.

import { fault } from '../errors.js';
import type { RecordChange, Request } from '../generated/protocol.js';
import { request } from '../module.js';
import type { StoreInParts } from './parts.js';
import type { Store } from './store.js';

type About = (record: string | null) => Request;

export function partsOf(store: Store): StoreInParts | undefined {
  return store.inParts?.(store.transact);
}

export function requireParts(store: Store): StoreInParts {
  const parts = partsOf(store);
  if (parts) return parts;
  const message =
    'The store keeps no policies, profiles or stops. The built-in ones do, unless their `transact` is replaced.';
  throw fault('store', message);
}

/** For a request that changes nothing. It takes no lock. */
export async function readRecord<Reply>(store: Store, name: string, about: About): Promise<Reply> {
  const [record = null] = await requireParts(store).records([name]);
  return request<RecordChange>(about(record)).reply as Reply;
}

export async function changeRecord<Reply>(
  store: Store,
  name: string,
  about: About,
): Promise<Reply> {
  let change: RecordChange | undefined;
  await requireParts(store).changeRecord(name, (record) => {
    change = request<RecordChange>(about(record));
    return change.put;
  });
  return change?.reply as Reply;
}
