import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { promisify } from 'node:util';

const root = join(import.meta.dirname, '../..');
const ANSWER = 'A1 is refunded, A2 waits for a manager, and B9 is not your order.';
const PRINTED = `the customer approves {"order":"A1","amount":20}
refunding 20 on A1
${ANSWER}
the manager approves {"amount":500,"order":"A2"}
refunding 500 on A2
`;

/** Only `env` is passed on, so that a key in the environment is never spent. */
async function node(args, env = {}) {
  return (await promisify(execFile)(process.execPath, args, { cwd: root, env })).stdout;
}

/** A local stand-in for the Responses API, which plays the mocks' part. */
async function provider(t, requests) {
  const refunds = Object.entries({ A1: 20, A2: 500, B9: 5 }).map(([order, amount]) => ({
    type: 'function_call',
    id: `fc_${order}`,
    call_id: order,
    name: 'refund',
    arguments: JSON.stringify({ order, amount }),
    status: 'completed',
  }));
  const content = [{ type: 'output_text', text: ANSWER, annotations: [] }];
  const answer = { type: 'message', id: 'msg', role: 'assistant', status: 'completed', content };
  const server = createServer(async (request, response) => {
    const count = requests.push(await json(request));
    const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };
    const head = { id: `resp_${count}`, object: 'response', created_at: 1, status: 'completed' };
    const output = count === 1 ? refunds : [answer];
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...head, model: 'gpt-5-mini', usage, output }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}/v1`;
}

for (const example of ['ai-sdk', 'openai-agents', 'langchain']) {
  const program = [`host-examples/${example}/agent.js`];

  test(`the ${example} example runs on its mock`, async () => {
    assert.equal(await node(program), PRINTED);
  });

  test(`the ${example} example runs on its provider's client`, async (t) => {
    const requests = [];
    const env = { OPENAI_API_KEY: 'none', OPENAI_BASE_URL: await provider(t, requests) };
    assert.equal(await node(program, env), PRINTED);
    const [{ tools }, { input }] = requests;
    assert.deepEqual(
      tools.map(({ name }) => name),
      ['lookup', 'refund'],
    );
    const results = input.filter(({ type }) => type === 'function_call_output');
    assert.deepEqual(results.map(({ call_id }) => call_id).sort(), ['A1', 'A2', 'B9']);
    assert.doesNotMatch(JSON.stringify(input), /toolgate/);
  });
}

test("the frameworks' own types come through the gate", async () => {
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node';
  await node(['node_modules/typescript/bin/tsc', ...flags.split(' '), 'tests/frameworks/types.ts']);
});
