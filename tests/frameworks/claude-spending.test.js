// What `gatedQuery` charges for the real Claude Code's requests to a scripted model.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadPolicy } from 'toolgate';
import { gatedQuery, stopOf } from 'toolgate/claude-agent-sdk';
import { scriptedModel } from '../agents/support/model.js';
import { bash, throwawayHome } from './claude-code.js';

const USAGE = {
  input_tokens: 100,
  cache_read_input_tokens: 200,
  cache_creation_input_tokens: 300,
  output_tokens: 400,
};
const TOKENS_A_REQUEST = 1000;

async function setUp(t, steps, rules = '') {
  const { cwd, envFor, remove } = throwawayHome();
  t.after(remove);
  const model = await scriptedModel(steps, USAGE);
  t.after(model.close);
  const policy = loadPolicy(`extends: full-auto\nuse: [claude-code]\n${rules}`);
  const session = policy.session({ workspace: cwd });
  const errors = [];
  const start = (prompt, more) => {
    const options = { cwd, env: envFor(model), allowedTools: ['Bash'], ...more };
    return gatedQuery(session, { prompt, options }, { onError: (error) => errors.push(error) });
  };
  const spent = () => session.status().agents[0].totals;
  return { start, spent, errors, cwd, requests: model.requests };
}

describe("the Claude Agent SDK's usage", { concurrency: 2 }, () => {
  test("each request is charged once, a sub-agent's too, at the policy's prices", async (t) => {
    const args = { description: 'Help', prompt: 'Look.', run_in_background: false };
    const prices = 'prices: { scripted: { input: 1, cached: 0.5, cache_write: 2, output: 10 } }';
    const steps = [bash('ls'), { tool: 'Agent', args }, bash('pwd')];
    const { start, spent, errors, requests } = await setUp(t, steps, prices);
    await Array.fromAsync(start('Go.'));
    assert.deepEqual([requests.length, errors], [5, []]);
    assert.equal(spent().tokens, 5 * TOKENS_A_REQUEST);
    assert.equal(Number(spent().cost), 0.024);
  });

  test('a resumed conversation is not charged again for its past', async (t) => {
    const { start, spent } = await setUp(t, []);
    const [{ session_id }] = await Array.fromAsync(start('Go.'));
    await Array.fromAsync(start('Again.', { resume: session_id }));
    assert.equal(spent().tokens, 2 * TOKENS_A_REQUEST);
  });

  test('a spent budget stops the agent, though nobody reads its messages yet', async (t) => {
    const steps = [bash('touch first'), bash('touch second')];
    const { start, errors, cwd } = await setUp(t, steps, 'guards: { max_total_tokens: 1000 }');
    const query = start('Go.');
    while (!errors.length && !existsSync(join(cwd, 'second'))) await sleep(50);
    assert.equal((await Array.fromAsync(query)).at(-1).type, 'result');
    assert.equal(stopOf(errors[0]).code, 'token_limit');
    assert.deepEqual(
      ['first', 'second'].map((name) => existsSync(join(cwd, name))),
      [true, false],
    );
  });

  test('prompts that stream in are each charged, and the query can be steered and left', async (t) => {
    const { start, spent } = await setUp(t, []);
    const said = { type: 'user', message: { role: 'user', content: 'Go.' } };
    const prompts = new PassThrough({ objectMode: true });
    const query = start(prompts);
    prompts.write(said);
    const totals = [];
    for await (const { type } of query) {
      if (type !== 'result') continue;
      if (totals.push(spent().tokens) === 2) break;
      await query.setPermissionMode('acceptEdits');
      prompts.write(said);
    }
    assert.deepEqual(totals, [TOKENS_A_REQUEST, 2 * TOKENS_A_REQUEST]);
  });
});
