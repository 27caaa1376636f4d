import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { init, loadPolicy, MemoryStore, Registry } from 'toolgate/slim';
import { call, gist, inProcess, neverRuns } from './support.js';

const bytes = readFileSync(new URL(import.meta.resolve('toolgate/toolgate.wasm')));

/** The module with a maximum on its memory that it is not told of, so that an allocation traps. */
function capped(pages) {
  let offset = 8;
  const leb = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      value |= (bytes[offset] & 0x7f) << shift;
      if (bytes[offset++] < 0x80) return value;
    }
  };
  for (;;) {
    const start = offset++;
    const size = leb();
    const end = offset + size;
    if (bytes[start] === 5) {
      offset += 2;
      const twoBytes = (value) => [(value & 0x7f) | 0x80, value >> 7];
      const section = Buffer.from([5, 6, 1, 1, ...twoBytes(leb()), ...twoBytes(pages)]);
      return Buffer.concat([bytes.subarray(0, start), section, bytes.subarray(end)]);
    }
    offset = end;
  }
}

test('the slim entry needs a module, and refuses what is none', () => {
  assert.throws(() => loadPolicy('manual'), /call `init\(module\)` first/);
  init(new Uint8Array(8));
  assert.throws(() => loadPolicy('manual'), { code: 'trap', message: /did not start/ });
});

test('a trap denies, says what was lost, and leaves a module that works', async () => {
  init(new WebAssembly.Module(capped(128)));
  const policy = loadPolicy('full-auto');
  const registry = new Registry();
  const stored = await policy.storedSession(new MemoryStore());
  const [victim, bystander] = [
    policy.session({ id: 'victim' }),
    policy.session({ id: 'bystander' }),
  ];
  policy.session({ id: 'closed' }).close();
  const snapshot = bystander.snapshot();

  const answer = victim.handle(call('a', 'search', { q: 'x'.repeat(5 << 20) }));
  assert.equal(gist(answer), 'deny gate_error');
  assert.match(answer.reason, /trapped \(unreachable\)\. Sessions lost: 2 \(victim, bystander\)/);

  // These take the numbers that the lost sessions had.
  const fresh = Array.from({ length: 5 }, () => policy.session());
  assert.deepEqual([bystander.lost, fresh[0].lost], [true, false]);
  assert.equal(gist(bystander.handle(call('b', 'search'))), 'deny gate_error');
  assert.equal(gist(bystander.handle({ event: 'step' })), 'error trap');
  await assert.rejects(bystander.wrap('search', neverRuns)({}), /This session was lost/);
  assert.throws(() => bystander.snapshot(), { code: 'trap' });
  assert.throws(() => registry.list(), { code: 'trap' });
  victim.close();
  bystander.close();
  for (const session of [...fresh, policy.restore(snapshot), stored]) {
    assert.equal(gist(await session.handle(call('c', 'search'))), 'allow auto_approve');
  }

  assert.throws(() => loadPolicy(`# ${'x'.repeat(5 << 20)}`), { code: 'trap' });
  assert.equal(loadPolicy('manual').profile.name, 'manual');
});

test('a stored call outlives a trap while it asks, and one while it runs', async () => {
  const trap = () => assert.throws(() => loadPolicy(`# ${'x'.repeat(5 << 20)}`), { code: 'trap' });
  const approver = () => {
    trap();
    return { approve: true, args: { n: 2 } };
  };
  const session = await loadPolicy('manual').storedSession(new MemoryStore(), { approver });
  const { output, receipt } = await session.run({ tool: 'deploy', args: { n: 1 } }, (args) => {
    trap();
    return args;
  });
  assert.deepEqual([output, receipt, await session.pending()], [{ n: 2 }, { ok: true }, []]);
});

test('an output that is larger than the memory is still digested', async () => {
  for (const output of [Buffer.alloc(10 << 20, 'a'), 'x'.repeat(10 << 20)]) {
    const session = loadPolicy('full-auto').session();
    const statuses = [];
    for (let n = 0; n < 6; n++) {
      statuses.push((await session.run({ tool: 'dump', args: {} }, () => output)).status);
    }
    assert.deepEqual(statuses, [...Array(5).fill('done'), 'denied']);
  }
});

test('sessions that are dropped unclosed are freed', () => {
  const source = `
    import { setImmediate } from 'node:timers/promises';
    import { loadPolicy } from 'toolgate';
    const { Instance } = WebAssembly;
    let memory;
    WebAssembly.Instance = function (...args) {
      const instance = new Instance(...args);
      memory = instance.exports.memory;
      return instance;
    };
    const policy = loadPolicy('manual');
    const vars = { text: 'x'.repeat(100_000) };
    for (let round = 0; round < 20; round++) {
      for (let n = 0; n < 50; n++) policy.session({ vars });
      gc();
      await setImmediate();
    }
    console.log(memory.buffer.byteLength);`;
  // Kept, the thousand sessions would take 100 MB.
  assert.ok(Number(inProcess(source, { flags: ['--expose-gc'] })) < 40e6);
});
