import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadPolicy } from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
import { programs, startPostgres } from '../../pkg/test/postgres-server.js';
import { missing } from '../../pkg/test/support.js';
import * as driver from './drivers/ai.js';
import { Conversation, lookup, refund, SHOP } from './world.js';

const skip = !programs && missing('PostgreSQL');

test('of workers that resume one run on PostgreSQL, one runs the tool', { skip }, async (t) => {
  const server = await startPostgres();
  const stores = Array.from({ length: 5 }, () => new PostgresStore(server.url()));
  t.after(() => Promise.all(stores.map((store) => store.close())).finally(server.remove));
  const worker = async (store) =>
    new Conversation(driver, false, await loadPolicy(SHOP).storedSession(store, { id: 'chat' }));
  const [first, ...others] = await Promise.all(stores.map(worker));

  const paused = await first.say('Refund it.', [lookup('l1'), refund('r1')]);
  assert.deepEqual([paused.paused, first.ran], [['r1'], ['found order-7']]);
  assert.equal((await stores[1].pending())[0].call.id, 'r1');

  await Promise.all(others.map((chat) => chat.answer(paused, { r1: true }, 'Done.')));
  assert.deepEqual(
    others.flatMap(({ ran }) => ran),
    ['refunded 20 on order-7'],
  );
  assert.deepEqual(await stores[0].pending(), []);
});
