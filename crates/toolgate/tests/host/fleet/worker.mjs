// A Node worker for fleet.rs: it answers each event on standard input from the latest session that a `start` named.

import { createInterface } from 'node:readline';
import { loadPolicy } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';

const store = new PostgresStore(process.env.FLEET_STORE);
const policy = loadPolicy(process.env.FLEET_POLICY);
let session = await policy.storedSession(store, { id: 'shared' });
console.log('> ready');
for await (const event of createInterface({ input: process.stdin })) {
  try {
    const { event: kind, ...context } = JSON.parse(event);
    if (kind === 'start') session = await policy.storedSession(store, context);
    console.log(`> ${await session.handleJson(event)}`);
  } catch (error) {
    console.log(`> ${JSON.stringify({ error: { message: error.message } })}`);
  }
}
await store.close();
