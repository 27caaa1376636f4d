// The ways in which the OpenAI Agents SDK reaches a tool other than by its name in `tools`:
// handoffs, tool search, namespaces and MCP servers.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import {
  Agent,
  handoff,
  MCPServerStdio,
  RunState,
  run,
  tool,
  toolNamespace,
  toolSearchTool,
} from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { loadPolicy } from 'toolgate';
import { answerQueued, asSubagent, gate } from 'toolgate/openai-agents';
import { z } from 'zod';
import * as driver from './drivers/openai-agents.js';
import { call, lookup, SHOP, scripted, shopTools } from './world.js';

const DONE = [assistantMessage('Done.')];
const calling = (callId, name, namespace) => ({ ...functionCall(name, {}, { callId }), namespace });
const noting = (ran, name, note = name, settings = {}) =>
  tool({
    name,
    description: '',
    parameters: z.object({}),
    execute: () => ran.push(note) && note,
    ...settings,
  });
const told = (model, id) =>
  JSON.stringify(model.lastCall.request.input.findLast(({ callId }) => callId === id).output);
const offered = (model) => model.lastCall.request.tools.map(({ name }) => name);

async function approved(agent, paused) {
  const state = await RunState.fromString(agent, paused.state.toString());
  for (const item of state.getInterruptions()) state.approve(item);
  return run(agent, state);
}

describe('a handoff', () => {
  /** A front desk that makes these calls and then a handoff, and answers itself if it has to. */
  async function handOff(
    policy,
    { approver, interactive, before = [], replies = ['Back.'], stream, ...options } = {},
  ) {
    const [heard, seen] = [[], []];
    const transfer = { id: 'h1', tool: 'transfer_to_back', args: { why: 'refund' } };
    const respond = scripted([[...before, transfer], 'Front.'], seen);
    const front = driver.agentOf({ name: 'front', respond, tools: shopTools([]) });
    const back = driver.agentOf({ name: 'back', respond: scripted(replies), tools: {} });
    front.handoffs = [
      handoff(back, {
        inputType: z.object({ why: z.string() }),
        onHandoff: (_, { why }) => heard.push(why),
        inputFilter: (history) => heard.push('filter') && history,
      }),
    ];
    const session = loadPolicy(policy).session({ approver, interactive });
    const result = await run(gate(session, front, options), 'Go.', { stream });
    if (stream) await result.completed;
    const note = seen[1]?.input.at(-1).text;
    return { text: result.finalOutput, heard, note, session, model: front.model };
  }

  for (const stream of [false, true]) {
    test(`that is denied does not happen, and the model reads why (stream: ${stream})`, async () => {
      const deny = [{ match: 'tool(transfer_to_back)', reason: 'Stay here.' }];
      const { text, heard, note, model } = await handOff({ deny }, { stream });
      assert.deepEqual([text, heard, model.lastCall.request.handoffs], ['Front.', [], []]);
      assert.match(note, /`transfer_to_back` did not happen.*Stay here/);
    });
  }

  for (const [what, policy] of Object.entries({
    'a condition on its input': {
      deny: [{ match: 'tool(transfer_*)', when: { why: { eq: 'refund' } } }],
    },
    'a limit': { limits: [{ match: 'tool(transfer_to_back)', max: 0 }] },
    'the denylist': { guards: { tool_denylist: ['transfer_to_back'] } },
    'a risk of its own': { tools: { transfer_to_back: { risk: 'high' } } },
    'an ask rule behind an allowlist': {
      guards: { tool_allowlist: ['lookup'] },
      ask: ['tool(transfer_to_back)'],
    },
  })) {
    test(`meets ${what}`, async () => {
      const { text, session } = await handOff(policy);
      assert.deepEqual([text, session.pending()], ['Front.', []]);
    });
  }

  test('meets a mark that a call in the same reply has set', async () => {
    const marks = { untrusted: { set_by: ['tool(lookup)'] } };
    const policy = { ...SHOP, marks, deny: [{ match: 'tool(transfer_*)', after: 'untrusted' }] };
    assert.equal((await handOff(policy)).text, 'Back.');
    assert.equal((await handOff(policy, { before: [lookup('l1')] })).text, 'Front.');
  });

  test("that is asked about goes to the session's approver, who may edit it", async () => {
    const approver = () => ({ approve: true, args: { why: 'exchange' } });
    const { text, heard } = await handOff({ ask: ['tool(transfer_to_back)'] }, { approver });
    assert.deepEqual([text, heard], ['Back.', ['exchange', 'filter']]);
  });

  test('takes options by its name', async () => {
    const tools = { transfer_to_back: { requires_approval: true } };
    assert.equal((await handOff(SHOP, { tools })).text, 'Front.');
  });

  test('that no rule names asks nobody', async () => {
    const guards = { tool_allowlist: ['lookup'], require_approval_for_writes: true };
    const perStep = { ...SHOP, guards: { max_tool_calls_per_step: 1 } };
    for (const policy of ['cautious', 'manual', 'trusted', { guards }, perStep]) {
      const before = policy === perStep ? [lookup('l1')] : [];
      const { text, heard } = await handOff(policy, { approver: assert.fail, before });
      assert.deepEqual([text, heard], ['Back.', ['refund', 'filter']]);
    }
  });

  test('in a session that never asks has to be on an allowlist, as any call', async () => {
    const unattended = async (policy) => (await handOff(policy, { interactive: false })).text;
    const only = (...tool_allowlist) => ({ guards: { tool_allowlist } });
    assert.equal(await unattended('cautious'), 'Back.');
    assert.equal(await unattended(only('lookup', 'transfer_to_back')), 'Back.');
    assert.equal(await unattended(only('lookup')), 'Front.');
  });

  test('is explained by the agent that takes over, where results have to be', async () => {
    const policy = { explanation: { required: true } };
    const { text } = await handOff(policy, { replies: ['I have taken over.', 'Back.'] });
    assert.equal(text, 'Back.');
  });

  test('that is added after `gate` leads to a gated agent', async () => {
    const ran = [];
    const agentOf = (name, ...replies) =>
      driver.agentOf({ name, respond: scripted(replies), tools: shopTools(ran) });
    const gated = gate(
      loadPolicy(SHOP).session(),
      agentOf('front', [call('h1', 'transfer_to_back')]),
    );
    gated.handoffs.push(agentOf('back', [call('w1', 'wipe'), lookup('l1')], 'Done.'));
    await run(gated, 'Go.');
    assert.deepEqual(ran, ['found order-7']);
  });
});

describe('a tool search', () => {
  const search = (id, paths = []) => ({
    type: 'tool_search_call',
    id,
    status: 'completed',
    arguments: { paths },
    providerData: { call_id: id, execution: 'client' },
  });
  const searching = (execute, tools, ...replies) =>
    new Agent({
      name: 'desk',
      model: new ScriptedModel([...replies, DONE]),
      tools: [toolSearchTool({ execution: 'client', execute }), ...tools],
    });

  test('brings tools that are gated, also across a saved state', async () => {
    const ran = [];
    const found = ['wipe', 'lookup', 'refund'].map((name) => noting(ran, name));
    const calls = found.map(({ name }) => calling(name, name));
    const agent = searching(() => found, [], [search('s1')], [search('s2')], calls);
    const session = loadPolicy({ ...SHOP, ask: [] }).session();
    const paused = await run(gate(session, agent), 'Go.');
    assert.deepEqual(ran, ['lookup']);
    await approved(gate(session, agent), paused);
    assert.deepEqual(ran, ['lookup', 'refund']);
    assert.match(told(agent.model, 'wipe'), /Nothing is ever wiped/);
  });

  test("may load the agent's own deferred tools, which are gated once", async () => {
    const ran = [];
    const deferred = noting(ran, 'lookup', 'lookup', { deferLoading: true });
    for (const execute of [
      ({ loadDefault }) => loadDefault(['lookup']),
      () => deferred,
      undefined,
    ]) {
      const agent = searching(
        execute,
        [deferred],
        [search('s1', ['lookup'])],
        [calling('l1', 'lookup')],
      );
      const session = loadPolicy(SHOP).session();
      await run(gate(session, agent), 'Go.');
      assert.deepEqual([ran.splice(0), session.status().agents[0].totals.calls], [['lookup'], 1]);
    }
  });

  test('may bring a tool that the options name, and a misspelt one does not run', async () => {
    const ran = [];
    const start = (tools) => {
      const agent = searching(
        () => noting(ran, 'lookups'),
        [noting(ran, 'lookup')],
        [search('s1')],
        [calling('l1', 'lookups')],
      );
      return run(gate(loadPolicy('full-auto').session(), agent, { tools }), 'Go.');
    };
    await assert.rejects(start({ lokups: {} }), /Did you mean `lookups`/);
    await start({ lookups: {} });
    assert.deepEqual(ran, ['lookups']);
  });
});

const inputSchema = { type: 'object', properties: {}, required: [], additionalProperties: false };
const server = (ran, name, tools) => ({
  name,
  listTools: async () => tools.map((tool) => ({ name: tool, inputSchema })),
  callTool: async (tool) => [{ type: 'text', text: String(ran.push(`${name}/${tool}`)) }],
});
const namespace = (ran, name, tools) =>
  toolNamespace({
    name,
    description: name,
    tools: tools.map((tool) => noting(ran, tool, `${name}/${tool}`)),
  });

/** Each gives an agent the tools of `my-db` and of `docs`, and says how a model calls one. */
const SOURCES = {
  'a namespace': {
    settings: (...groups) => ({ tools: groups.flatMap((group) => namespace(...group)) }),
    naming: (group, name) => [name, group],
  },
  'an MCP server': {
    settings: (...groups) => ({ mcpServers: groups.map((group) => server(...group)) }),
    naming: (_, name) => [name],
  },
  'an MCP server whose name is put in front': {
    settings: (...groups) => ({
      mcpServers: groups.map((group) => server(...group)),
      mcpConfig: { includeServerInToolNames: true },
    }),
    naming: (group, name) => [`mcp_${group}__${name}`],
  },
};

for (const [source, { settings, naming }] of Object.entries(SOURCES)) {
  describe(`a tool of ${source}`, () => {
    const [DROP, READ, FIND] = [
      naming('my_db', 'drop_table'),
      naming('my_db', 'read_rows'),
      naming('docs', 'find'),
    ];
    function start(policy, ...calls) {
      const ran = [];
      const model = new ScriptedModel([
        ...calls.map((name, n) => [calling(`c${n}`, ...name)]),
        DONE,
      ]);
      const groups = [
        [ran, 'docs', ['find']],
        [ran, 'my-db', ['drop-table', 'read.rows']],
      ];
      const agent = new Agent({ name: 'desk', model, ...settings(...groups) });
      return { session: loadPolicy(policy).session(), agent, model, ran };
    }

    for (const rule of ['tool(my-db/drop-table)', 'tool(my-db/drop*)', 'tool(drop-table)']) {
      test(`is denied and hidden by ${rule}`, async () => {
        const policy = { extends: 'full-auto', deny: [rule, 'tool(docs/read.rows)'] };
        const { session, agent, model, ran } = start(policy, DROP, READ);
        await run(gate(session, agent), 'Go.');
        assert.deepEqual([ran, offered(model)], [['my-db/read.rows'], [FIND[0], READ[0]]]);
        assert.match(told(model, 'c0'), /denied by the rule/);
      });
    }

    test('is still allowed and described by the name that the model sees', async () => {
      const policy = { allow: [`tool(${READ[0]})`], tools: { [FIND[0]]: { risk: 'low' } } };
      const { session, agent, ran } = start(policy, READ, FIND);
      await run(gate(session, agent), 'Go.');
      assert.deepEqual(ran, ['my-db/read.rows', 'docs/find']);
    });

    test("counts against its server's limit", async () => {
      const policy = { extends: 'full-auto', limits: [{ match: 'tool(my-db/*)', max: 1 }] };
      const { session, agent, ran } = start(policy, READ, DROP, FIND);
      await run(gate(session, agent), 'Go.');
      assert.deepEqual(ran, ['my-db/read.rows', 'docs/find']);
    });

    test('pauses under a rule with its server, and resumes', async () => {
      const { session, agent, ran } = start({ extends: 'full-auto', ask: ['tool(my-db/*)'] }, DROP);
      const paused = await run(gate(session, agent), 'Go.');
      assert.deepEqual(ran, []);
      await approved(gate(session, agent), paused);
      assert.deepEqual(ran, ['my-db/drop-table']);
    });

    test('is queued under a rule with its server, and run by an answer', async () => {
      const ask = [{ match: 'tool(my-db/drop-table)', approver: 'dba' }];
      const { session, agent, ran } = start({ extends: 'full-auto', ask }, DROP);
      const { runContext } = await run(gate(session, agent), 'Go.');
      const [{ request }] = session.pending();
      const tools = await agent.getAllTools(runContext);
      await answerQueued(session, tools, { request, approve: true, role: 'dba' });
      assert.deepEqual(ran, ['my-db/drop-table']);
    });
  });
}

test("a rule names a tool as its server does, through the SDK's own MCP client", async (t) => {
  const args = [join(import.meta.dirname, 'database-server.js')];
  const database = new MCPServerStdio({ name: 'my-db', command: process.execPath, args });
  await database.connect();
  t.after(() => database.close());
  const model = new ScriptedModel([
    [calling('c1', 'drop_table'), calling('c2', 'read_rows')],
    DONE,
  ]);
  const session = loadPolicy({ extends: 'full-auto', deny: ['tool(my-db/drop-table)'] }).session();
  await run(gate(session, new Agent({ name: 'desk', model, mcpServers: [database] })), 'Go.');
  assert.match(told(model, 'c1'), /denied by the rule/);
  assert.match(told(model, 'c2'), /read.rows ran/);
});

test('tools of one name in two namespaces are two requests, and each answer runs its own', async () => {
  const ran = [];
  const tools = ['staging', 'live'].flatMap((name) => namespace(ran, name, ['reset']));
  const calls = [calling('c1', 'reset', 'live'), calling('c2', 'reset', 'staging')];
  const agent = new Agent({ name: 'desk', model: new ScriptedModel([calls, DONE]), tools });
  const session = loadPolicy({ ask: [{ match: 'tool(reset)', approver: 'dba' }] }).session();
  await run(gate(session, agent), 'Go.');
  for (const { request } of session.pending()) {
    await answerQueued(session, tools, { request, approve: true, role: 'dba' });
  }
  assert.deepEqual(ran, ['live/reset', 'staging/reset']);
});

test('a sub-agent in a namespace runs as a gated child', async () => {
  const ran = [];
  const respond = scripted([[call('w1', 'wipe'), lookup('l1')], 'Found.']);
  const child = asSubagent(driver.agentOf({ respond, tools: shopTools(ran) }), {
    toolName: 'delegate',
  });
  const delegate = {
    ...functionCall('delegate', { input: 'Go.' }, { callId: 'd1' }),
    namespace: 'team',
  };
  const tools = toolNamespace({ name: 'team', description: 'team', tools: [child] });
  const agent = new Agent({ name: 'desk', model: new ScriptedModel([[delegate], DONE]), tools });
  await run(gate(loadPolicy(SHOP).session(), agent), 'Go.');
  assert.deepEqual(ran, ['found order-7']);
});

test('the URL that an MCP server is named by stays out of the log', async () => {
  const [ran, lines] = [[], []];
  const mcpServers = [server(ran, 'streamable-http: https://db.example/mcp?key=hush', ['find'])];
  const model = new ScriptedModel([[calling('c1', 'find')], DONE]);
  const session = loadPolicy('full-auto').session({ log: (line) => lines.push(line) });
  await run(gate(session, new Agent({ name: 'desk', model, mcpServers })), 'Go.');
  assert.equal(ran.length, 1);
  assert.doesNotMatch(lines.join(), /hush/);
});
