import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { ANSWER, provider } from './provider.js';

const root = join(import.meta.dirname, '../..');
const REFUNDS = Object.entries({ A1: 20, A2: 500, B9: 5 }).map(([order, amount]) => ({
  id: order,
  tool: 'refund',
  args: { order, amount },
}));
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

for (const example of ['ai-sdk', 'openai-agents', 'langchain']) {
  const program = [`host-examples/${example}/agent.js`];

  test(`the ${example} example runs on its mock`, async () => {
    assert.equal(await node(program), PRINTED);
  });

  test(`the ${example} example runs on its provider's client`, async (t) => {
    const { apiKey, baseURL, requests } = await provider(t, { calls: REFUNDS });
    const env = { OPENAI_API_KEY: apiKey, OPENAI_BASE_URL: baseURL };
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

test("the frameworks' own types come through the gate, and mistakes do not", async () => {
  const flags = '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node';
  const files = ['tests/frameworks/types.ts', 'tests/frameworks/checked-types.ts'];
  await node(['node_modules/typescript/bin/tsc', ...flags.split(' '), ...files]);
});
