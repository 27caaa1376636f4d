import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handoff, run, shellTool, tool } from '@openai/agents';
import { loadPolicy } from 'toolgate';
import { asChild, gate } from 'toolgate/openai-agents';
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
  const state = await paused.state.constructor.fromString(gated, paused.state.toString());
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
  agent.tools.push(asChild(agent, { toolName: 'again' }));
  await run(gate(session, agent), 'Go.');
  assert.match(told[0], /Depth limit exceeded/);
  assert.deepEqual(told.slice(1), ['Over.', 'Over.']);
});

test('what the gate cannot stand before is refused, not let through', async () => {
  const { session, agent } = shop('desk');
  const having = (given) => agent.clone({ tools: [given] });
  assert.throws(() => gate(session, having(agent.asTool({}))), /asChild/);
  assert.throws(() => gate(session, having(shellTool({ shell: { run() {} } }))), /function tool/);
  await assert.rejects(
    run(gate(session, agent).clone({ tools: [asChild(agent)] }), 'Go.'),
    /added after/,
  );
  await assert.rejects(
    run(gate(session, agent).clone({ tools: agent.tools }), 'Go.'),
    /added after/,
  );
});
