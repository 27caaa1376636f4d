// A Node worker for fleet.rs: it answers each event on standard input from the shared session.

import { createInterface } from 'node:readline';
import { loadPolicy } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';

const store = new PostgresStore(process.env.FLEET_STORE);
const session = await loadPolicy(process.env.FLEET_POLICY).storedSession(store, { id: 'shared' });
console.log('> ready');
for await (const event of createInterface({ input: process.stdin })) {
  try {
    console.log(`> ${await session.handleJson(event)}`);
  } catch (error) {
    console.log(`> ${JSON.stringify({ error: { message: error.message } })}`);
  }
}
await store.close();
