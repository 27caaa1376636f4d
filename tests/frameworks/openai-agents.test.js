import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  Agent,
  applyPatchTool,
  computerTool,
  handoff,
  RunContext,
  RunState,
  run,
  shellTool,
  tool,
} from '@openai/agents';
import { SandboxAgent } from '@openai/agents/sandbox';
import { assistantMessage, ScriptedModel, scriptedSandboxSession } from '@openai/agents/testing';
import { loadPolicy } from 'toolgate';
import { answerQueued, asSubagent, gate } from 'toolgate/openai-agents';
import { z } from 'zod';
import * as driver from './drivers/openai-agents.js';
import { scenarios } from './scenarios.js';
import { call, lookup, refund, SHOP, scripted, shopTools } from './world.js';

scenarios('openai-agents', driver);

function shop(name, ...replies) {
  const [ran, seen] = [[], []];
  const agent = driver.agentOf({ name, respond: scripted(replies, seen), tools: shopTools(ran) });
  return {
    session: loadPolicy(SHOP).session(),
    agent,
    ran,
    told: () => seen.at(-1).input.at(-1).text,
  };
}

test('a live state resumes, and guardrails that run before approval approve nothing', async () => {
  const { session, agent, ran } = shop('desk', [refund('r1')], 'Done.');
  const [gated, options] = [
    gate(session, agent),
    { toolExecution: { preApprovalInputGuardrails: true } },
  ];
  const { state, interruptions } = await run(gated, 'Go.', options);
  assert.equal((await run(gated, state, options)).interruptions.length, 1);
  assert.deepEqual(ran, []);
  state.approve(interruptions[0]);
  assert.equal((await run(gated, state, options)).finalOutput, 'Done.');
  assert.equal(ran.length, 1);
});

test('`alwaysApprove` answers only the request that was shown', async () => {
  const replies = [[refund('r1')], [lookup('l1'), refund('r2', 30)], 'Done.'];
  const { session, agent, ran, told } = shop('desk', ...replies);
  const gated = gate(session, agent);
  const { state, interruptions } = await run(gated, 'Go.');
  state.approve(interruptions[0], { alwaysApprove: true });
  await run(gated, state);
  assert.match(told(), /alwaysApprove/);
  assert.deepEqual(ran, ['refunded 20 on order-7', 'found order-7']);
});

test("a tool's own `needsApproval` asks", async () => {
  const { session, agent } = shop('desk', [lookup('l1')]);
  agent.tools[0].needsApproval = async () => true;
  await run(gate(session, agent), 'Go.');
  assert.equal(session.pending()[0].ask.code, 'requires_approval');
});

test('agents that hand off to each other are all gated, and keep their listeners', async () => {
  const front = shop('front', [call('h1', 'transfer_to_back')], [call('w2', 'wipe')], 'Done.');
  const back = shop(
    'back',
    [call('w1', 'wipe')],
    [lookup('l1')],
    [call('h2', 'transfer_to_front')],
  );
  const heard = [];
  front.agent.handoffs = [handoff(back.agent, { onHandoff: () => heard.push('handoff') })];
  back.agent.handoffs = [front.agent];
  back.agent.on('agent_start', () => heard.push('start'));
  assert.equal((await run(gate(front.session, front.agent), 'Go.')).finalOutput, 'Done.');
  assert.deepEqual([front.ran, back.ran, heard], [[], ['found order-7'], ['handoff', 'start']]);
});

test('an agent that is gated twice runs its calls once', async () => {
  const { session, agent, ran } = shop('desk', [lookup('l1')], 'Done.');
  await run(gate(session, gate(session, agent)), 'Go.');
  assert.deepEqual([ran.length, session.status().agents[0].totals.turns], [1, 2]);
});

test("an MCP server's tools are gated, across a saved state", async () => {
  const { session, agent, ran } = shop('desk', [call('m1', 'erase')], 'Done.');
  const inputSchema = { type: 'object', properties: {}, required: [], additionalProperties: false };
  agent.mcpServers.push({
    name: 'disk',
    listTools: async () => [{ name: 'erase', inputSchema }],
    callTool: async (name) => [{ type: 'text', text: String(ran.push(name)) }],
  });
  const paused = await run(gate(session, agent), 'Go.');
  assert.deepEqual([session.pending()[0].call.tool, ran], ['erase', []]);
  const gated = gate(session, agent);
  const state = await RunState.fromString(gated, paused.state.toString());
  state.approve(state.getInterruptions()[0]);
  await run(gated, state);
  assert.deepEqual(ran, ['erase']);
});

test('a tool with an output schema is denied in words', async () => {
  const { session, agent, told } = shop('desk', [call('w1', 'wipe')], 'Done.');
  const [parameters, outputSchema] = [z.object({}), z.object({ count: z.number() })];
  agent.tools = [
    tool({ name: 'wipe', description: '', parameters, outputSchema, execute: assert.fail }),
  ];
  await run(gate(session, agent), 'Go.');
  assert.match(told(), /Nothing is ever wiped/);
});

test('a model that is given by name is looked up, and priced by that name', async () => {
  const { agent } = shop('desk', 'Hello.');
  const { model } = agent;
  const modelProvider = { getModel: (name) => name === 'dear' && model };
  const session = loadPolicy({ prices: { dear: { input: 100_000, output: 0 } } }).session();
  await run(gate(session, agent.clone({ model: 'dear' }), { modelProvider }), 'Go.');
  assert.equal(session.status().agents[0].totals.cost, 1);
});

test('endless delegation ends at the depth limit', async () => {
  const session = loadPolicy({
    extends: 'full-auto',
    safeguards: { max_depth_below: 2 },
  }).session();
  const told = [];
  const respond = (input) => {
    const usage = { input: 1, output: 1, cached: 0 };
    const calls = [{ id: 'd', tool: 'again', args: { input: 'Go.' } }];
    if (!input.at(-1).result) return { text: '', calls, usage };
    told.push(input.at(-1).text);
    return { text: 'Over.', calls: [], usage };
  };
  const agent = driver.agentOf({ respond, tools: {} });
  agent.tools.push(asSubagent(agent, { toolName: 'again' }));
  await run(gate(session, agent), 'Go.');
  assert.match(told[0], /Depth limit exceeded/);
  assert.deepEqual(told.slice(1), ['Over.', 'Over.']);
});

test('what the gate cannot stand before is refused, not let through', () => {
  const { session, agent } = shop('desk');
  const having = (given) => agent.clone({ tools: [given] });
  assert.throws(() => gate(session, having(agent.asTool({}))), /asSubagent/);
  assert.throws(() => gate(session, having(computerTool({ computer: {} }))), /function tool/);
  assert.throws(() => gate(session, agent).clone({ tools: agent.tools }), /cannot be cloned/);
  assert.throws(() => gate(session, agent).tools.push(agent.tools[0]), TypeError);
});

test('a SandboxAgent, which gets its tools as it runs, does not run', async () => {
  const { session, agent } = shop('desk');
  const boxed = gate(
    session,
    new SandboxAgent({ name: 'boxed', model: agent.model, capabilities: [] }),
  );
  const sandbox = { session: scriptedSandboxSession([]) };
  await assert.rejects(run(boxed, 'Go.', { sandbox }), /cannot be a SandboxAgent/);
});

/** Queues a refund by a tool with these settings, and gives a way to approve it. */
async function queued(settings) {
  const { session, agent } = shop('desk', [refund('r1', 500)], 'Queued.');
  const parameters = z.object({ order: z.string(), amount: z.number() });
  agent.tools = [tool({ name: 'refund', description: '', parameters, ...settings })];
  await run(gate(session, agent), 'Go.');
  const [{ request }] = session.pending();
  return (args, options) =>
    answerQueued(session, agent.tools, { request, approve: true, role: 'manager', args }, options);
}

test('a queued tool gets its context, its call and the signal', async () => {
  const execute = (_, { context }, { toolCall, signal }) => [context, toolCall.callId, signal];
  const { signal } = new AbortController();
  for (const context of [{ user: 'u1' }, new RunContext({ user: 'u1' })]) {
    const { output } = await (await queued({ execute }))(undefined, { context, signal });
    assert.deepEqual(output, [{ user: 'u1' }, 'r1', signal]);
  }
});

test("an edit has to pass the tool's input guardrails", async () => {
  const check = async ({ toolCall }) => ({
    behavior: toolCall.arguments.includes('order-7')
      ? { type: 'allow' }
      : { type: 'rejectContent', message: 'Not your order.' },
  });
  const inputGuardrails = [{ name: 'own', run: check }];
  const approve = await queued({ inputGuardrails, execute: ({ amount }) => amount });
  await assert.rejects(approve({ order: 'order-8', amount: 200 }), /Not your order/);
  assert.equal((await approve({ order: 'order-7', amount: 200 })).output, 200);
});

/** An agent with the SDK's shell and editor, which only note what they are asked to do. */
function coder(...replies) {
  const ran = [];
  const exit = { stdout: '', stderr: '', outcome: { type: 'exit', exitCode: 0 } };
  const shell = { run: async ({ commands }) => ran.push(...commands) && { output: [exit] } };
  const note = async ({ path, moveTo }) => void ran.push(moveTo ? `${path} to ${moveTo}` : path);
  const editor = { createFile: note, updateFile: note, deleteFile: note };
  const model = new ScriptedModel([...replies, [assistantMessage('Done.')]]);
  const tools = [shellTool({ shell }), applyPatchTool({ editor })];
  const session = loadPolicy({
    extends: 'trusted',
    tools: { shell: { runs: 'command' }, apply_patch: { writes: 'path' } },
    deny: ['run(git push)', 'write(.env)'],
    ask: [{ match: 'run(deploy)', approver: 'lead' }],
  }).session({ workspace: '/project' });
  const told = (id) =>
    JSON.stringify(model.lastCall.request.input.findLast((it) => it.callId === id));
  return {
    session,
    agent: gate(session, new Agent({ name: 'coder', model, tools })),
    tools,
    ran,
    told,
  };
}

const commands = (callId, ...commands) => ({
  type: 'shell_call',
  callId,
  status: 'completed',
  action: { commands },
});
const patch = (callId, operation) => ({
  type: 'apply_patch_call',
  callId,
  status: 'completed',
  operation: { diff: '', ...operation },
});

test("the SDK's shell is gated command by command, and so is its editor", async () => {
  const { agent, ran, told } = coder([
    commands('s1', 'ls', "grep 'a b' notes"),
    commands('s2', "echo '", 'git push', "'"),
    patch('p1', { type: 'update_file', path: 'a', moveTo: 'b' }),
    patch('p2', { type: 'update_file', path: 'a', moveTo: '.env' }),
  ]);
  await run(agent, 'Go.');
  assert.deepEqual(ran, ['ls', "grep 'a b' notes", 'a to b']);
  assert.match(told('s2'), /did not run.*git push/);
  assert.match(told('p2'), /did not run.*\.env/);
});

test("the SDK's shell pauses, resumes once, and queues", async () => {
  const replies = [[commands('s1', 'make'), commands('s2', 'deploy')], [assistantMessage('Done.')]];
  const { session, agent, tools, ran } = coder(...replies);
  const saved = (await run(agent, 'Go.')).state.toString();
  assert.deepEqual(ran, []);
  for (const _ of ['once', 'again']) {
    const state = await RunState.fromString(agent, saved);
    state.approve(state.getInterruptions()[0]);
    await run(agent, state);
  }
  const [{ request }] = session.pending();
  const answer = { request, approve: true, role: 'lead' };
  await assert.rejects(
    answerQueued(session, tools, { ...answer, args: { command: ['ls'] } }),
    /has to be text/,
  );
  await answerQueued(session, tools, answer);
  assert.deepEqual(ran, ['make', 'deploy']);
});

test("an edit of the SDK's patch has to be a patch", async () => {
  const change = { type: 'update_file', path: '/elsewhere/a', diff: '' };
  const { session, agent, tools, ran } = coder([patch('p1', change)]);
  await run(agent, 'Go.');
  const [{ request }] = session.pending();
  const edit = (fields) =>
    answerQueued(session, tools, { request, approve: true, args: { ...change, ...fields } });
  await assert.rejects(edit({ type: 'rename' }), /`type` has to be/);
  await assert.rejects(edit({ path: ['a', 'b', 'c'] }), /`path` has to be/);
  await assert.rejects(edit({ diff: 1 }), /`diff` has to be/);
  await edit({ path: 'a' });
  assert.deepEqual(ran, ['a']);
});
