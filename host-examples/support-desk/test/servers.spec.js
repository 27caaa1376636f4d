import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { Fleet, loadPolicy } from 'toolgate';
import { freePort } from '../../../pkg/test/support.js';
import { expect, node, SERVER, test } from './fixtures.js';

const answerTo = ({ session, request }, fields) => ({
  tenant: 'bikes',
  session,
  request,
  approve: true,
  ...fields,
});
const paidBy = async (servers) =>
  (await Promise.all(servers.map((server) => server.stop()))).flat();

test('two processes pay small refunds up to the cap, and no further', async ({
  start,
  database,
}) => {
  const servers = await Promise.all([start(database.url), start(database.url)]);
  await Promise.all(Array.from({ length: 16 }, (_, n) => servers[n % 2].say('Refund 100 on A1')));
  expect(await paidBy(servers)).toEqual(Array(5).fill('paid 100 on A1'));
});

test('managers on two processes who approve 800 at once pay 400', async ({
  start,
  database,
  desk,
  context,
}) => {
  const servers = await Promise.all([start(database.url), start(database.url)]);
  await Promise.all(servers.map((server) => server.say('Refund 400 on A1')));
  const desks = [desk, new desk.constructor(await context.newPage())];
  await Promise.all(desks.map((each, n) => each.open(servers[n])));
  await Promise.all(
    desks.map((each, n) => each.requests.nth(n).getByRole('button', { name: 'Approve' }).click()),
  );
  for (const each of desks) await expect(each.answered).not.toBeEmpty();
  const answers = await Promise.all(desks.map((each) => each.answered.textContent()));
  expect(answers.sort()).toEqual([
    '400 has been refunded on order A1.',
    expect.stringMatching(/^It was not paid/),
  ]);
  expect(await paidBy(servers)).toEqual(['paid 400 on A1']);
});

test('a call that a crash left approved is paid once, by one of the processes that restart', async ({
  start,
  database: { url, store },
}) => {
  const crashing = await start(url);
  await crashing.say('Refund 400 on A1');
  const [{ session, request }] = await store.pending();
  expect(await crashing.stop()).toEqual([]);
  // This is all that a process has done if it dies between the approval and the claim.
  const resumed = await new Fleet(store).resume(session);
  await resumed.send({ event: 'resolve', request, approve: true, role: 'manager' });

  expect(await paidBy(await Promise.all([start(url), start(url)]))).toEqual(['paid 400 on A1']);
  expect((await resumed.outcomes())[0].state).toBe('done');
});

test('an overdue request is ended, and a late approval pays nothing', async ({
  start,
  database: { url, store },
}) => {
  const hasty = loadPolicy({
    approval: { default_role: 'manager', timeout: '1ms' },
    ask: ['tool(refund)'],
  });
  const session = await hasty.storedSession(store, {
    labels: { tenant: 'bikes', customer: 'C-101' },
  });
  const args = { order: 'A1', amount: 400, note: '' };
  const { request } = await session.send({ event: 'call', id: 'r1', tool: 'refund', args });
  await expect.poll(() => store.pending({ state: 'overdue' })).toHaveLength(1);

  const server = await start(url);
  expect((await session.outcomes())[0].state).toBe('expired');
  const late = await server.post('/manager/answer', answerTo({ session: session.id, request }));
  expect([late.code, await server.stop()]).toEqual(['expired', []]);
});

test('a card number is nowhere in the store', async ({ start, database: { url, store } }) => {
  await (await start(url)).say('Refund 400 on A1 because of 4111 1111 1111 1111');
  const [id] = await store.sessions();
  const kept = JSON.stringify([await store.log(id), await store.session(id)]);
  expect(kept).toContain('no-cards');
  expect(kept).not.toContain('4111 1111');
});

test('a bad request is told what is wrong, and pays nothing', async ({ start }) => {
  const server = await start();
  await server.say('Refund 400 on A1');
  const {
    queue: [waiting],
  } = await server.post('/manager/overview', { customer: 'C-101' });
  const errorOf = async (fields) =>
    (await server.post('/manager/answer', answerTo(waiting, fields))).error;
  expect(await errorOf({ tenant: 'books' })).toMatch(/another shop/);
  expect(await errorOf({ args: { ...waiting.call.args, amount: -5 } })).toMatch(/do not fit/);
  expect(await errorOf({ approve: 'yes' })).toMatch(/approve/);

  const body = JSON.stringify(answerTo(waiting));
  const asForm = await fetch(`${server.address}manager/answer`, { method: 'POST', body });
  const [renamed] = await once(
    get(server.address, { headers: { host: 'shop.example' } }),
    'response',
  );
  renamed.resume();
  expect([asForm.status, renamed.statusCode, await server.stop()]).toEqual([415, 403, []]);
});

test('a database that cannot be reached is named as the cause', async () => {
  test.skip(Boolean(node.skip), node.skip);
  const url = `postgres://127.0.0.1:${await freePort()}/desk`;
  const { status, stderr } = spawnSync(node.path, [SERVER, url], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/could not start.*PostgreSQL failed/),
  ]);
});
