// A program that uses all of `toolgate/ai`, `toolgate/openai-agents` and `toolgate/langchain`.

import assert from 'node:assert/strict';
import { fakeModel } from '@langchain/core/testing';
import {
  Agent,
  tool as agentsTool,
  type FunctionTool,
  type ModelProvider,
  run,
  setTracingDisabled,
} from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { generateText, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { AIMessage, createAgent, tool as langchainTool } from 'langchain';
import { type BaseSession, type Decision, loadPolicy } from 'toolgate';
import * as ai from 'toolgate/ai';
import * as langchain from 'toolgate/langchain';
import * as agents from 'toolgate/openai-agents';
import { z } from 'zod';

setTracingDisabled(true);
const policy = loadPolicy('ask: [{ match: tool(refund), approver: manager }]');
const schema = z.object({ amount: z.number() });
const args = { amount: 20 };
let paid = 0;
const execute = async ({ amount }: { amount: number }) => {
  paid += amount;
  return 'Paid.';
};

const described: ai.ToolOptions = {
  cwd: '/ws',
  links: {},
  globs: {},
  facts: async () => ({}),
  risk: 'high',
  requires_approval: false,
  is_write: true,
  annotations: {},
  defer_risk: false,
  failed: (output: unknown) => output !== 'Paid.',
};
const options: ai.GateOptions & agents.GateOptions & langchain.GateOptions = {
  tools: { refund: described },
};
export const plain: [
  ai.GateOptions,
  agents.AgentOptions,
  agents.ToolOptions,
  langchain.ToolOptions,
] = [{}, {}, {}, { server: 'crm' }];

/** The agent has called `refund`, which waits for a manager. Answering it runs the tool once. */
async function answer(
  session: BaseSession,
  queued: (answer: ai.QueuedAnswer) => Promise<ai.QueuedOutcome>,
) {
  const [before, [{ request }]] = [paid, await session.pending()];
  const bare: agents.QueuedAnswer & langchain.QueuedAnswer = { request, approve: true };
  const outcome: agents.QueuedOutcome & langchain.QueuedOutcome = await queued({
    ...bare,
    role: 'manager',
    by: 'desk',
  });
  const decision: Decision = outcome.decision;
  assert.deepEqual([outcome.status, decision.code, paid - before], ['done', 'approved', 20]);
}

{
  const session = policy.session();
  const tools = { refund: tool({ inputSchema: schema, execute }) };
  const model = new MockLanguageModelV4({
    doGenerate: async () => ({
      content: [
        { type: 'tool-call', toolCallId: 'c', toolName: 'refund', input: JSON.stringify(args) },
      ],
      finishReason: { unified: 'tool-calls', raw: undefined },
      usage: {
        inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 1, text: 1, reasoning: 0 },
      },
      warnings: [],
    }),
  });
  await generateText(ai.gate(session, { model, tools, prompt: 'Go.' }, options));
  await answer(session, (it) => ai.answerQueued(session, tools, it, options));
  await generateText(ai.gate(session, { model, tools, prompt: 'Go.' }));
  await answer(session, (it) => ai.answerQueued(session, tools, it));
}

{
  const session = policy.session();
  const tools = [agentsTool({ name: 'refund', description: '', parameters: schema, execute })];
  const script = (callId: string) =>
    new ScriptedModel([[functionCall('refund', args, { callId })], [assistantMessage('Queued.')]]);
  const model = script('a');
  const modelProvider: ModelProvider = { getModel: () => model };
  await run(
    agents.gate(session, new Agent({ name: 'desk', model: 'scripted', tools }), {
      ...options,
      modelProvider,
    }),
    'Go.',
  );
  await answer(session, (it) =>
    agents.answerQueued(session, tools, it, { ...options, modelProvider, context: {} }),
  );
  await run(agents.gate(session, new Agent({ name: 'desk', model: script('b'), tools })), 'Go.');
  await answer(session, (it) => agents.answerQueued(session, tools, it));

  const helper = new Agent({ name: 'helper' });
  const named: agents.AsSubagentOptions = {
    toolName: 'help',
    profile: 'manual',
    budget: { tokens: 9 },
  };
  const helpers: FunctionTool[] = [
    agents.asSubagent(helper),
    agents.asSubagent(helper, {}),
    agents.asSubagent(helper, named),
  ];
  assert.deepEqual(
    helpers.map((it) => it.name),
    ['helper', 'helper', 'help'],
  );
}

{
  const session = policy.session();
  const tools = [langchainTool(execute, { name: 'refund', schema })];
  const invoke = (middleware: ReturnType<typeof langchain.gate>, id: string) => {
    const model = fakeModel()
      .respondWithTools([{ name: 'refund', args, id }])
      .respond(new AIMessage('Queued.'));
    return createAgent({ model, tools, middleware: [middleware] }).invoke({
      messages: [{ role: 'user', content: 'Go.' }],
    });
  };
  await invoke(langchain.gate(session, options), 'a');
  await answer(session, (it) => langchain.answerQueued(session, tools, it, options));
  await invoke(langchain.gate(session), 'b');
  await answer(session, (it) => langchain.answerQueued(session, tools, it));
}
export const askOf = (request: langchain.ApprovalRequest): Decision => request.ask;

for (const { subagent, stopOf } of [ai, agents, langchain]) {
  const scope: ai.Scope & agents.Scope & langchain.Scope = policy.session();
  const named: ai.SubagentOptions & agents.SubagentOptions & langchain.SubagentOptions = {
    name: 'research',
    profile: 'cautious',
    budget: { tokens: 9 },
  };
  const nameOf = ({ session, agent }: ai.Subagent & agents.Subagent & langchain.Subagent) =>
    session && agent;
  const names: (string | undefined)[] = [
    await subagent(scope, nameOf),
    await subagent(scope, (child) => subagent(child, nameOf, {}), named),
  ];
  const stop: Decision | undefined = stopOf(new Error('Another error.'));
  assert.deepEqual([names.map((name) => typeof name), stop], [['string', 'string'], undefined]);
}
