// Compiled and never run.

import { query } from '@anthropic-ai/claude-agent-sdk';
import { Agent, tool as agentsTool, run } from '@openai/agents';
import { generateText, isStepCount, streamText, ToolLoopAgent, tool } from 'ai';
import { createAgent, tool as langchainTool } from 'langchain';
import { loadPolicy } from 'toolgate';
import * as ai from 'toolgate/ai';
import * as claude from 'toolgate/claude-agent-sdk';
import * as langchain from 'toolgate/langchain';
import * as agents from 'toolgate/openai-agents';
import { z } from 'zod';

const session = loadPolicy('cautious').session();
const schema = z.object({ amount: z.number() });
const execute = async ({ amount }: { amount: number }) => ({ refunded: amount });
const answer = { request: '', approve: true, role: 'manager' };
const model = 'a/model';

export async function aiSdk(): Promise<unknown[]> {
  const tools = { refund: tool({ inputSchema: schema, execute }) };
  const result = await generateText(
    ai.gate(session, {
      model,
      tools,
      messages: [{ role: 'user', content: 'Go.' }],
      stopWhen: isStepCount(9),
      activeTools: ['refund'],
      prepareStep: ({ stepNumber }) => (stepNumber ? undefined : { toolChoice: 'required' }),
      onStepEnd: (step) => console.log(step.text),
    }),
  );
  const refunded: number = result.staticToolResults[0].output.refunded;
  // @ts-expect-error: an output keeps its type
  const wrong: string = result.staticToolResults[0].output.refunded;
  const spread = streamText({ ...ai.gate(session, { model, tools }), prompt: 'Go.' });
  const agent = new ToolLoopAgent(ai.gate(session, { model, tools }));
  const text: string = await ai.subagent(session, async (child) => {
    return (await generateText(ai.gate(child, { model, prompt: 'Go.' }))).text;
  });
  return [
    refunded,
    wrong,
    spread,
    agent,
    text,
    ai.answerQueued(session, tools, answer),
    session.pending().map((approved) => ai.finishQueued(session, tools, approved)),
    generateText({ model, messages: await ai.outcomeMessages(session, []) }),
    streamText({ model, prompt: '' }).toUIMessageStream().pipeThrough(ai.forClient(session)),
    ai.answerQueued(session, tools, answer, { toolsContext: { refund: {} }, messages: [] }),
  ];
}

export async function openaiAgents(): Promise<unknown[]> {
  const refund = agentsTool({ name: 'refund', description: '', parameters: schema, execute });
  const helper = agents.asSubagent(new Agent({ name: 'helper' }), {
    toolName: 'help',
    profile: 'manual',
  });
  const agent = new Agent({ name: 'desk', tools: [refund, helper], outputType: schema });
  const amount: number | undefined = (await run(agents.gate(session, agent), 'Go.')).finalOutput
    ?.amount;
  return [
    amount,
    agents.answerQueued(session, agent.tools, answer),
    run(agent, await agents.outcomeMessages(session, [])),
    agentsTool({
      description: '',
      parameters: schema,
      execute,
      errorFunction: agents.errorFunction,
    }),
    agents.answerQueued(session, agent.tools, answer, { context: { user: 7 }, agent }),
  ];
}

export async function langChain(): Promise<unknown[]> {
  const tools = [langchainTool(execute, { name: 'refund', schema })];
  const middleware = [langchain.gate(session, { tools: { refund: { facts: { vip: true } } } })];
  const agent = createAgent({ model, tools, middleware, responseFormat: schema });
  const amount: number = (await agent.invoke({ messages: [] })).structuredResponse.amount;
  return [
    amount,
    langchain.answerQueued(session, tools, answer),
    agent.invoke({ messages: await langchain.outcomeMessages(session, []) }),
    langchain.answerQueued(session, tools, answer, {
      context: { user: 7 },
      config: { configurable: {} },
    }),
  ];
}

export function claudeAgentSdk(): unknown {
  const options = claude.gate(
    session,
    { cwd: '.', canUseTool: async (_, input) => ({ behavior: 'allow', updatedInput: input }) },
    { onlyGate: true, onError: (error) => console.log(claude.stopOf(error)?.code) },
  );
  // @ts-expect-error: the options keep their type
  claude.gate(session, { permissionMode: 'none' });
  return query({ prompt: 'Go.', options });
}
