import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { loadPolicy, MemoryStore } from 'toolgate';
import { folder, gist, TOOLS } from './support.js';

const policy = loadPolicy(`extends: cautious\ndeny: [read(*.key), read(~/vault/**)]${TOOLS}`);

/** A workspace with links in it, beside a home with a vault. */
function layout(t) {
  const root = folder(t, {
    'home/vault/inner/x': '',
    'home/vault/plans.txt': '',
    'outside.txt': '',
    'ws/docs/a.txt': '',
    'ws/docs/.hidden.key': '',
    'ws/keys/id.key': '',
    'ws/traps/fine.txt': '',
  });
  for (const [link, target] of Object.entries({
    'ws/alias': 'docs',
    'ws/out': join(root, 'outside.txt'),
    'ws/inner': '../home/vault/inner',
    'ws/hop': 'alias/../plans',
    'ws/plans': '../home/vault/plans.txt',
    'ws/dangling': '../home/vault/new.txt',
    'ws/loop': 'loop',
    'ws/traps/plans.txt': '../plans',
    shortcut: 'ws',
  })) {
    symlinkSync(target, join(root, link));
  }
  return { root, context: { workspace: join(root, 'ws'), home: join(root, 'home') } };
}

for (const [kind, open] of Object.entries({
  'in this process': (options) => policy.session(options),
  'in a store': (options) => policy.storedSession(new MemoryStore(), options),
})) {
  const verdict = async (options, tool, args) =>
    (await (await open(options)).send({ event: 'call', id: 'a', tool, args })).decision;

  describe(`the file system, for a session ${kind}`, () => {
    test('a path is judged by where its links lead', async (t) => {
      const { context } = layout(t);
      for (const [path, expected] of Object.entries({
        'alias/a.txt': 'allow',
        'docs/a.txt/not-a-folder': 'allow',
        out: 'ask',
        loop: 'ask',
        plans: 'deny',
        hop: 'deny',
        dangling: 'deny',
        'inner/../plans.txt': 'deny',
        'nowhere/../plans': 'deny',
      })) {
        assert.equal(await verdict(context, 'read', { path }), expected, path);
      }
    });

    test('a glob is judged by what it matches now', async (t) => {
      const { context } = layout(t);
      for (const [command, expected] of Object.entries({
        'cat docs/*': 'allow',
        'cat d?cs/*': 'allow',
        'cat alias/*': 'allow',
        'cat keys/*': 'deny',
        'cat docs/.h*': 'deny',
        'cat traps/*.txt': 'deny',
        'cat keys/[a-z]*': 'deny',
        'cat docs/[a-z]*': 'allow',
      })) {
        assert.equal(await verdict(context, 'bash', { command }), expected, command);
      }
    });

    test('a workspace that is reached by a link is still the workspace', async (t) => {
      const { root, context } = layout(t);
      const options = { ...context, workspace: join(root, 'shortcut') };
      for (const path of ['docs/a.txt', join(root, 'shortcut/docs/a.txt')]) {
        assert.equal(await verdict(options, 'read', { path }), 'allow', path);
      }
    });

    test('the links of an edit are looked up too', async (t) => {
      const session = await open(layout(t).context);
      await session.send({ event: 'call', id: 'a', tool: 'read', args: { path: 'out' } });
      const edit = { event: 'resolve', id: 'a', approve: true, args: { path: 'plans' } };
      assert.equal(gist(await session.send(edit)), 'deny deny_rule');
    });

    test('a link that has moved since a call was stored is seen where it is now', async (t) => {
      const { context } = layout(t);
      const links = { [join(context.workspace, 'plans')]: 'docs/a.txt' };
      const call = { tool: 'read', args: { path: 'plans' }, links };
      assert.equal((await (await open(context)).run(call, () => {})).status, 'denied');
    });

    test('a link or a listing that was stored gives way to what is there now', async (t) => {
      const { context } = layout(t);
      const at = (path) => join(context.workspace, path);
      for (const call of [
        { tool: 'read', args: { path: 'traps/plans.txt' }, links: { [at('traps')]: 'docs' } },
        { tool: 'bash', args: { command: 'cat traps/*' }, globs: { [at('traps/*')]: [at('a')] } },
      ]) {
        assert.equal((await (await open(context)).run(call, () => {})).status, 'denied');
      }
    });

    test('what a host says of a path that is not on this machine stands', async (t) => {
      const session = await open(layout(t).context);
      const call = { event: 'call', id: 'a', tool: 'read', args: { path: '/sandbox/a' } };
      const answer = await session.send({ ...call, links: { '/sandbox/a': 'b.key' } });
      assert.equal(answer.decision, 'deny');
    });

    test("this machine's files say nothing about a sandbox's", async (t) => {
      const options = { ...layout(t).context, localFiles: false };
      assert.equal(await verdict(options, 'read', { path: 'plans' }), 'allow');
      assert.equal(await verdict(options, 'bash', { command: 'cat docs/*' }), 'ask');
    });

    test('explain looks where a call would, and handle does not', async (t) => {
      const session = await open(layout(t).context);
      const call = { tool: 'read', args: { path: 'plans' } };
      assert.equal((await session.explain(call)).decision.decision, 'deny');
      assert.equal((await session.handle({ event: 'call', id: 'a', ...call })).decision, 'allow');
    });
  });
}

test('a glob with too many matches to list is judged by all that it could match', async (t) => {
  const names = Array.from({ length: 600 }, (_, n) => [`${n}.txt`, '']);
  const session = policy.session({ workspace: folder(t, Object.fromEntries(names)) });
  const decide = (command) => session.explain({ tool: 'bash', args: { command } }).decision;
  assert.equal(gist(decide('cat 1*')), 'allow below_threshold');
  assert.equal(gist(decide('cat *')), 'ask unresolved');
});
