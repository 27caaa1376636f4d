import { Fleet, TraceReader } from 'toolgate';

/** The report on all of a store's logs, with every policy that it knows. `change` may tamper with their text. */
export async function verifyStore(store, policy, change = (text) => text) {
  const heads = {};
  const lines = [];
  for (const id of await store.sessions()) {
    heads[id] = (await store.session(id)).head;
    lines.push(...(await store.log(id)));
  }
  const policies = await new Fleet(store).policies();
  const reader = new TraceReader(policy, { verify: true, heads, policies });
  reader.feed(change(lines.join('\n')));
  return { lines: lines.length, ...reader.finish().verification };
}
