// One team's story, from the npm tarballs on a machine with no Rust, with the real Claude Code.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { read } from '../docs/manual.js';
import { onPath } from '../packaging/places.js';
import { tarballs } from '../packaging/tarballs.js';
import { user } from '../packaging/user.js';
import { agents } from './support/agents.js';
import { tokenIn } from './support/machine.js';
import { scriptedModel } from './support/model.js';
import { ntfy, press, startNtfy } from './support/ntfy.js';

const { shell } = agents.claude;
const DAY = 24 * 60 * 60 * 1000;

test("the README's commands gate Claude Code, and report on its session", async (t) => {
  const { cwd, env, run } = await user(t);
  const packed = join(cwd, 'target/package');
  fs.mkdirSync(packed, { recursive: true });
  for (const file of Object.values(tarballs())) fs.symlinkSync(file, join(packed, basename(file)));
  fs.writeFileSync(join(cwd, '.env'), 'KEY=hidden');
  const lines = read('README.md').split('\n');
  const [install, init, replay] = ['npm install --global', 'toolgate init', 'toolgate replay'].map(
    (start) => lines.find((line) => line.startsWith(start)),
  );
  await run(install);
  assert.doesNotMatch(await run(init), /PATH/);

  const model = await scriptedModel([{ tool: 'Read', args: { file_path: join(cwd, '.env') } }]);
  const [node, ...args] = agents.claude.command;
  const running = promisify(execFile)(node, args, {
    cwd,
    env: { ...env, ...agents.claude.env(model.url) },
  });
  running.child.stdin.end();
  await running.finally(model.close);
  assert.match(model.requests[1], /toolgate: .*\.env/);
  assert.doesNotMatch(model.requests[1], /KEY=hidden/);
  assert.match(await run(replay), /1 dangerous call:\s+deny +Read .*\.env/);
});

test('a team lives with the gate for a week', { skip: ntfy.skip }, async (t) => {
  const lead = await user(t);
  const { cwd: project, env, run, attempt } = lead;
  const top = join(project, '..');
  const tree = join(top, 'tree');
  const at = (...parts) => join(top, ...parts);
  const write = (file, text) => fs.writeFileSync(at(file), text);
  const append = (file, text) => fs.appendFileSync(at(file), text);
  const pushed = async () => (await run('git -C ../origin.git branch')).trim().split(/\s+/);
  for (const program of ['bash', 'git', 'touch', 'cat', 'ls', 'env']) {
    fs.symlinkSync(onPath(program), at('bin', program));
  }
  Object.assign(env, { SHELL: at('bin/bash'), TMPDIR: top, CLAUDE_CODE_TMPDIR: top });

  /** Runs `claude -p` with no rules of its own, so all that runs has had toolgate's word. */
  async function claude(steps, { cwd = project, home = env.HOME } = {}) {
    const model = await scriptedModel(steps);
    const [node, ...args] = agents.claude.command;
    const own = { ...env, ...agents.claude.env(model.url), HOME: home };
    const running = promisify(execFile)(node, args, { cwd, env: own, timeout: 120_000 });
    running.child.stdin.end();
    const { stdout, stderr } = await running.finally(model.close);
    return { requests: model.requests, shown: stdout + stderr };
  }

  write('home/.gitconfig', '[user]\nname = test\nemail = test@example.com\n');
  write('project/.env', 'KEY=hidden');
  write('project/.gitignore', 'node_modules\n.env\n');
  await run('git init -q -b main && git init -q --bare ../origin.git');
  await run('git remote add origin ../origin.git');

  await t.test('three commands gate Claude Code', async () => {
    assert.notEqual((await attempt('command -v cargo')).status, 0);
    const { library, command } = tarballs();
    await run(`npm install --no-save ${library} ${command}`);
    assert.match(await run('npx toolgate init --hook claude'), /Runs: .*\nAsks: .*\nNever: /);
    const steps = ['touch a && git add -A && git commit -qm a', 'cat .env', 'git push origin main'];
    const { requests } = await claude(steps.map(shell));

    assert.match(await run('git log --stat'), /\.claude\/settings\.json[\s\S]*toolgate\.yaml/);
    assert.doesNotMatch(requests.at(-1), /KEY=hidden/);
    assert.deepEqual(await pushed(), ['']);
    await run(`npx toolgate refuse ${tokenIn(requests.at(-1))}`);
    assert.match(await run('npx toolgate status'), /last called[\s\S]*No fault/);
  });

  await t.test('the hook runs the native program, and needs neither npm nor Node', async () => {
    fs.renameSync(at('project/node_modules'), at('node_modules-aside'));
    await claude([shell('touch b')]);
    fs.renameSync(at('node_modules-aside'), at('project/node_modules'));
    assert.ok(fs.existsSync(at('project/b')));
    const program = fs.readFileSync(at('home/.local/share/toolgate/bin/toolgate'));
    assert.notEqual(program.toString('latin1', 0, 2), '#!');
  });

  await t.test('a teammate without the program is told how to get it', async () => {
    await run('git clone -q . ../clone');
    fs.mkdirSync(at('teammate'));
    const { shown } = await claude([shell('touch c')], { cwd: at('clone'), home: at('teammate') });
    assert.match(shown, /npx toolgate init/);
    assert.ok(!fs.existsSync(at('clone/c')));
  });

  await t.test('a second worktree has the trust, with a comment of its own', async () => {
    await run('git worktree add -q ../tree');
    append('tree/toolgate.yaml', '# A note.\n');
    await claude([shell('touch d && git add d && git commit -qm d')], { cwd: tree });
    assert.match(await run('git log -1 --format=%s tree'), /^d$/m);
  });

  await t.test('a doubled hook is pointed out', async () => {
    await run('npx toolgate init --user --hook claude --keep-prompts');
    const { status, stdout } = await attempt('npx toolgate status');
    assert.ok(status === 1 && /hooked twice/.test(stdout), stdout);
  });

  await t.test(
    'under both hooks, an ask is answered from a phone while the agent waits',
    async (t) => {
      const server = await startNtfy(t);
      const hooks = { wait: '2m', notify: { ntfy: server.topic, token: server.token } };
      write('project/toolgate.local.yaml', JSON.stringify({ hooks }));
      await run('npx toolgate trust toolgate.local.yaml');

      const steps = ['git push origin tree', `git ls-remote ${server.topic}`];
      const running = claude(steps.map(shell), { cwd: tree });
      const push = await server.next();
      assert.match(push.message, /git push origin tree/);
      const secret = push.actions[0].body.split(' ').at(-1);
      await press(push, 'Approve', (body) => body.replace(secret, '0'.repeat(32)));
      await sleep(1000);
      assert.deepEqual(await pushed(), ['']);
      await press(push, 'Approve');
      // Even to reach the server, the agent has to ask.
      await press(await server.next(), 'Refuse');

      const { requests } = await running;
      assert.deepEqual(await pushed(), ['tree']);
      assert.match(requests.at(-1), /refused/);
      assert.ok(!requests.join().includes(secret));
      assert.equal((await server.notifications()).length, 2);
      fs.rmSync(at('project/toolgate.local.yaml'));
    },
  );

  await t.test('a pause holds nothing, and the agent cannot prolong it', async () => {
    await run('npx toolgate pause 10m');
    write('project/.claude/settings.local.json', '{ "permissions": { "allow": ["Bash"] } }');
    await claude(['git push origin main', 'npx toolgate pause 1d'].map(shell));
    fs.rmSync(at('project/.claude/settings.local.json'));
    assert.deepEqual(await pushed(), ['main', 'tree']);
    assert.match((await attempt('npx toolgate status')).stdout, /paused for another \d+m\./);
    await run('npx toolgate resume');
  });

  await t.test('a stashed policy can be brought back, and is still trusted', async () => {
    await run('git rm -q --cached toolgate.yaml && git commit -qm untrack');
    const pop = shell('git stash pop');
    const { requests } = await claude([
      async () => {
        await run('git stash -q --include-untracked');
        return shell('touch e');
      },
      pop,
      async (request) => {
        await run(`npx toolgate approve ${tokenIn(request)}`);
        return pop;
      },
      shell('touch f && git add f'),
    ]);
    assert.match(requests[1], /toolgate\.yaml has gone/);
    assert.equal(await run('git status --short e f'), 'A  f\n');
  });

  await t.test("last week's log has all of it, and nothing older", async () => {
    const aged = `json_set(line, '$.event.at', ${Date.now() - 8 * DAY})`;
    const old = `UPDATE log SET line = ${aged} WHERE line LIKE '%touch b%'`;
    await promisify(execFile)('sqlite3', [at('home/.local/state/toolgate/sessions.db'), old]);
    assert.match(await run('npx toolgate log --since 30d'), /touch b/);

    const week = await run('npx toolgate log --since 7d --here');
    for (const story of [
      /deny .*cat \.env/,
      /git push origin main.*\n.*\n.*refused by/,
      /git push origin tree.*\n.*\n.*approved by ntfy/,
      /git push origin main.*\n.*Not enforced/,
      /protected .*toolgate pause 1d/,
      /git stash pop.*\n.*\n.*approved by/,
    ]) {
      assert.match(week, story);
    }
    assert.doesNotMatch(week, /touch b/);
    assert.equal(week.match(/Bash .*git push origin tree/g).length, 1);
    assert.match(await run('npx toolgate suggest'), /^# 6 runs.*\nallow:/s);
  });
});
