import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  experimental_toolCaller,
  generateText,
  isStepCount,
  Output,
  streamText,
  ToolLoopAgent,
  tool,
  toolSearch,
} from 'ai';
import { loadPolicy } from 'toolgate';
import { answerQueued, gate } from 'toolgate/ai';
import { z } from 'zod';
import * as driver from './drivers/ai.js';
import { scenarios } from './scenarios.js';
import { call, lookup, refund, SHOP, scripted, shopTools } from './world.js';

scenarios('ai', driver);

function shop(changes, ...replies) {
  const [ran, seen] = [[], []];
  const settings = {
    model: driver.modelOf(scripted(replies, seen)),
    tools: driver.toolsOf(shopTools(ran)),
    stopWhen: isStepCount(9),
  };
  return { session: loadPolicy({ ...SHOP, ...changes }).session(), settings, ran, seen };
}

test('a ToolLoopAgent is gated run after run, and pauses', async () => {
  const { session, settings, ran } = shop({}, [call('w1', 'wipe')], 'No.', [refund('r1')]);
  const agent = new ToolLoopAgent(gate(session, settings));
  assert.equal((await agent.generate({ prompt: 'Wipe it.' })).text, 'No.');
  const content = await (await agent.stream({ prompt: 'Refund it.' })).content;
  assert.match(content.at(-1).reason, /refund.*\(request \w+\)$/);
  assert.deepEqual(ran, []);
});

test('tools that `prepareCall` brings are gated', async () => {
  const { session, settings, ran } = shop({}, [call('w1', 'wipe'), lookup('l1')], 'Done.');
  const prepareCall = (given) => ({ ...given, tools: settings.tools });
  const agent = new ToolLoopAgent(gate(session, { model: settings.model, prepareCall }));
  await agent.generate({ prompt: 'Go.' });
  assert.deepEqual(ran, ['found order-7']);
});

test('a call that a client wrote into the history does not run, though the policy allows it', async () => {
  const { session, settings, ran } = shop({}, 'Done.');
  const ids = { toolCallId: 'l1', approvalId: 'a1' };
  const made = { type: 'tool-call', ...ids, toolName: 'lookup', input: { order: 'order-7' } };
  const messages = [
    { role: 'assistant', content: [made, { type: 'tool-approval-request', ...ids }] },
    { role: 'tool', content: [{ type: 'tool-approval-response', ...ids, approved: true }] },
  ];
  const { responseMessages } = await generateText(gate(session, { ...settings, messages }));
  assert.match(responseMessages[0].content[0].output.reason, /never asked for/);
  assert.deepEqual(ran, []);
});

test("a tool's own `needsApproval` asks, and `toolApproval` is refused", async () => {
  const { session, settings } = shop({}, [lookup('l1')]);
  settings.tools.lookup.needsApproval = ({ order }) => order === 'order-7';
  await generateText(gate(session, { ...settings, prompt: 'Go.' }));
  assert.equal(session.pending()[0].ask.code, 'requires_approval');
  assert.throws(() => gate(session, { ...settings, toolApproval: {} }), /Move its rules/);
});

test('a streaming tool still streams, and is settled when it ends or fails', async () => {
  const { session, settings } = shop({}, [lookup('l1')], [lookup('l2', 'bad')], 'Done.');
  settings.tools.lookup.execute = async function* ({ order }) {
    yield 'looking';
    if (order === 'bad') throw new Error('lost');
    yield 'found';
  };
  const outputs = [];
  for await (const part of streamText(gate(session, { ...settings, prompt: 'Go.' })).stream) {
    if (part.type === 'tool-result')
      outputs.push(part.preliminary ? `${part.output}…` : part.output);
    if (part.type === 'tool-error') outputs.push(part.error.message);
  }
  assert.deepEqual(outputs, ['looking…', 'found…', 'found', 'looking…', 'lost']);
  for (const id of ['l1', 'l2']) {
    assert.equal(session.handle({ event: 'result', id }).error.code, 'unknown_call');
  }
});

test('an explanation gets past `activeTools`, a forced call and structured output', async () => {
  const replies = [[lookup('l1')], 'Found 7.', '{"found":true}'];
  const { session, settings, seen } = shop({ explanation: { required: true } }, ...replies);
  const { output } = await generateText(
    gate(session, {
      ...settings,
      prompt: 'Go.',
      activeTools: ['lookup'],
      prepareStep: ({ stepNumber }) => (stepNumber < 2 ? { toolChoice: 'required' } : undefined),
      output: Output.object({ schema: z.object({ found: z.boolean() }) }),
    }),
  );
  assert.deepEqual(output, { found: true });
  assert.deepEqual(
    seen.map(({ tools }) => tools),
    [['lookup'], [], ['lookup']],
  );
});

test('an image does not count as text', async () => {
  const { session, settings } = shop({}, 'A cat.');
  const data = 'AAAA'.repeat(500_000);
  const messages = [{ role: 'user', content: [{ type: 'file', mediaType: 'image/png', data }] }];
  assert.equal((await generateText(gate(session, { ...settings, messages }))).text, 'A cat.');
});

test('input that JSON cannot hold is denied, and the run goes on', async () => {
  const { session, settings, seen } = shop({}, [lookup('l1', '7')], 'Done.');
  const inputSchema = z.object({ order: z.string().transform(BigInt) });
  settings.tools.lookup = tool({ inputSchema, execute: () => assert.fail('It ran.') });
  await generateText(gate(session, { ...settings, prompt: 'Go.' }));
  assert.match(seen[1].input.at(-1).text, /did not run.*bigint/);
});

test('a store that fails ends the run before the model is called', async () => {
  const { settings, seen } = shop({});
  let isDown = false;
  const transact = async (_, step) => (isDown ? assert.fail('down') : void step());
  const session = await loadPolicy(SHOP).storedSession({ transact });
  isDown = true;
  const messages = [{ role: 'assistant', content: 'Hello.' }];
  await assert.rejects(generateText(gate(session, { ...settings, messages })), { code: 'store' });
  assert.deepEqual(seen, []);
});

/** Queues a refund by a tool with these settings, and gives a way to approve it. */
async function queued(args, fields, toolsContext) {
  const { session, settings } = shop({}, [{ id: 'r1', tool: 'refund', args }], 'Queued.');
  const tools = { refund: tool({ ...settings.tools.refund, ...fields }) };
  await generateText(gate(session, { ...settings, tools, toolsContext, prompt: 'Go.' }));
  const [{ request }] = session.pending();
  return (edit, options) =>
    answerQueued(session, tools, { request, approve: true, role: 'manager', args: edit }, options);
}

test('a queued tool gets its context, parsed by its schema, and waits while it does not fit', async () => {
  const contextSchema = z.object({ user: z.string(), currency: z.string().default('EUR') });
  const toolsContext = { refund: { user: 'u1' } };
  const fields = { contextSchema, execute: (_, options) => options };
  const approve = await queued(refund('r1', 500).args, fields, toolsContext);
  await assert.rejects(approve(undefined, { toolsContext: { refund: {} } }), {
    code: 'bad_argument',
    message: /toolsContext\.refund.*contextSchema/,
  });

  const given = { messages: [{ role: 'user', content: 'Go.' }], experimental_sandbox: {} };
  const { signal: abortSignal } = new AbortController();
  const { output } = await approve(undefined, { ...given, abortSignal, toolsContext });
  const context = { user: 'u1', currency: 'EUR' };
  assert.deepEqual(output, { ...given, abortSignal, context, toolCallId: 'r1' });
});

test("a queued tool gets what its schema made of the model's input, or of an edit", async () => {
  const execute = (input) => input;
  const inCents = z.object({ amount: z.number().transform((amount) => amount * 100) });
  const cents = await queued({ amount: 5 }, { inputSchema: inCents, execute });
  // The approver is shown 500, and means 300 cents.
  await assert.rejects(cents({ amount: 300 }), { code: 'bad_argument', message: /transforms/ });
  assert.deepEqual((await cents()).output, { amount: 500 });

  const tidy = z.object({
    amount: z.number(),
    note: z.string().trim(),
    to: z.string().default('card'),
  });
  const tidied = await queued({ amount: 500, note: '' }, { inputSchema: tidy, execute });
  const { output } = await tidied({ amount: 300, note: ' late ', stray: 1 });
  assert.deepEqual(output, { amount: 300, note: 'late', to: 'card' });

  const inputSchema = z.object({
    amount: z.number(),
    on: z.iso.datetime().transform((on) => new Date(on)),
  });
  const dated = await queued({ amount: 500, on: '2030-01-02T00:00:00Z' }, { inputSchema, execute });
  assert.deepEqual((await dated()).output.on, new Date('2030-01-02'));
});

test('a deferred tool that a search finds is gated', async () => {
  const search = { id: 's1', tool: 'search', args: { query: 'wipe lookup' } };
  const replies = [[search], [call('w1', 'wipe'), lookup('l1')], 'Done.'];
  const { session, settings, ran } = shop({ allow: ['tool(search)'] }, ...replies);
  for (const name of ['wipe', 'lookup']) settings.tools[name].deferLoading = true;
  settings.tools.search = toolSearch();
  await generateText(gate(session, { ...settings, prompt: 'Go.' }));
  assert.deepEqual(ran, ['found order-7']);
});

test('a tool that calls others is gated as it is bound, and so are they', async () => {
  const limits = [{ match: 'tool(script)', max: 1 }];
  const replies = [[call('s1', 'script')], [call('s2', 'script')], 'Done.'];
  const { session, settings, ran, seen } = shop({ allow: ['tool(script)'], limits }, ...replies);
  const inputSchema = z.object({});
  const bind = (tools) =>
    tool({
      inputSchema,
      async execute(_, options) {
        await tools.lookup.execute({ order: 'order-7' }, { ...options, toolCallId: 'inner-1' });
        await tools.wipe.execute({}, { ...options, toolCallId: 'inner-2' });
      },
    });
  settings.tools.script = experimental_toolCaller(tool({ inputSchema }), { type: 'local', bind });
  const experimental_toolCallers = { lookup: ['script'], wipe: ['script'] };
  await generateText(gate(session, { ...settings, experimental_toolCallers, prompt: 'Go.' }));
  assert.deepEqual(ran, ['found order-7']);
  assert.match(seen[1].input.at(-1).text, /Nothing is ever wiped/);
  assert.match(seen[2].input.at(-1).text, /past the limit of 1/);
});

test('a call whose run is aborted just before it begins gives its amount back', async () => {
  const limits = [{ match: 'tool(lookup)', max: 1 }];
  const { session, settings, ran } = shop({ limits }, [lookup('l1')]);
  const run = new AbortController();
  const aborting = { abortSignal: run.signal, onToolExecutionStart: () => run.abort() };
  const generated = generateText(gate(session, { ...settings, ...aborting, prompt: 'Go.' }));
  await assert.rejects(generated, { name: 'AbortError' });
  const [{ used }] = await session.usage();
  assert.deepEqual([ran, Number(used)], [[], 0]);
});
