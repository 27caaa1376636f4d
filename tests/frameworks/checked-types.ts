// The mistakes that the adapters' types catch, and the programs that they let be. Compiled and never run.

import { Agent } from '@openai/agents';
import {
  generateText,
  isStepCount,
  Output,
  streamText,
  ToolLoopAgent,
  type ToolSet,
  tool,
} from 'ai';
import { tool as langchainTool } from 'langchain';
import { loadPolicy } from 'toolgate';
import * as ai from 'toolgate/ai';
import * as claude from 'toolgate/claude-agent-sdk';
import * as langchain from 'toolgate/langchain';
import * as agents from 'toolgate/openai-agents';
import { z } from 'zod';

const session = loadPolicy('cautious').session();
const schema = z.object({ amount: z.number() });
const execute = async ({ amount }: { amount: number }) => amount;
const answer = { request: '', approve: true };
const model = 'a/model';
const prompt = 'Go.';
const untyped: ai.GateOptions = { tools: { refund: { facts: (args: ai.Args) => args } } };
const tools = {
  refund: tool({ inputSchema: schema, execute }),
  get_user: tool({ inputSchema: z.object({ id: z.string() }) }),
};

export async function aiSettings(): Promise<void> {
  // @ts-expect-error: a misspelt key
  generateText(ai.gate(session, { model, tools, prompt, stopwhen: isStepCount(9) }));
  // @ts-expect-error: also where nothing says what the settings are for
  ai.gate(session, { model, tools, maxSteps: 9 });
  // @ts-expect-error: a value of the wrong type
  generateText(ai.gate(session, { model, prompt, temperature: 'low' }));

  const kept = ai.gate(session, { model, tools, toolChoice: 'required' });
  generateText({ ...kept, prompt });
  const mine = { model, tools, tenant: 7 };
  ai.gate(session, mine).tenant satisfies number;
  ai.gate<typeof mine>(session, mine, untyped);
  streamText(ai.gate(session, { model, tools, prompt, onChunk: ({ chunk }) => void chunk.type }));
  new ToolLoopAgent(ai.gate(session, { model, tools, id: 'desk', prepareCall: (call) => call }));
  const { output, staticToolResults } = await generateText(
    ai.gate(session, {
      model,
      prompt,
      tools: { double: tool({ inputSchema: schema, execute: ({ amount }) => amount * 2 }) },
      output: Output.object({ schema }),
    }),
  );
  output.amount satisfies number;
  staticToolResults[0].output satisfies number;
}

export function aiCallbacks(): void {
  const inline = ai.gate(session, {
    model,
    tools: { double: tool({ inputSchema: schema, execute: ({ amount }) => amount * 2 }) },
  });
  generateText({ ...inline, prompt });
  streamText(
    ai.gate(
      session,
      {
        model,
        tools,
        messages: [{ role: 'user', content: prompt }],
        stopWhen: [isStepCount(9), ({ steps }) => steps.length > 3],
        prepareStep: ({ messages }) => ({ messages: messages.slice(-9) }),
        onError: ({ error }) => console.error(error),
        onEnd: ({ text }) => console.log(text),
      },
      untyped,
    ),
  );
  generateText<typeof tools>(
    ai.gate(session, {
      model,
      tools,
      prompt,
      onStepEnd: ({ staticToolCalls }) =>
        void (staticToolCalls[0].toolName satisfies keyof typeof tools),
    }),
  );
}

export const aiWrappers = [
  <Given extends object>(given: Given): Given => ai.gate(session, given, untyped),
  <Given extends object>(given: Given): Given =>
    ai.gate(session, given, { tools: { a: { facts: (args) => args } } }),
  <Tools extends ToolSet>(tools: Tools) => ai.gate(session, { model, tools }, untyped),
  <Tools extends ToolSet>(tools: Tools) => ai.answerQueued(session, tools, answer, untyped),
  (given: Parameters<typeof generateText>[0]) => generateText(ai.gate(session, given)),
];

export function aiOptions(): void {
  const settings = { model, tools, prompt };
  generateText(
    ai.gate(
      session,
      { model, tools, prompt, onStepEnd: (step) => void step.text },
      { tools: { refund: { facts: ({ amount }) => ({ euros: amount.toFixed(2) }) } } },
    ),
  );
  ai.gate(session, settings, {
    // @ts-expect-error: an amount is no text
    tools: { refund: { facts: ({ amount }) => ({ a: amount.trim() }) } },
  });
  // @ts-expect-error: a misspelt option
  ai.gate(session, settings, { tools: { refund: { fact: {} } } });

  ai.gate(session, settings, { tools: { later: { facts: (args) => args } } });
  // @ts-expect-error: no such tool
  ai.gate(session, settings, { tools: { refnud: {} } } satisfies ai.OptionsFor<typeof tools>);

  const shared: ai.OptionsFor<typeof tools> = {
    tools: { refund: { facts: ({ amount }) => ({ cents: amount * 100 }) } },
  };
  ai.gate(session, settings, shared);
  ai.answerQueued(session, tools, answer, shared);
}

export function langChain(): void {
  const tools = [langchainTool(execute, { name: 'refund', schema })];
  const shared: langchain.OptionsFor<typeof tools> = {
    tools: { refund: { facts: ({ amount }) => ({ euros: amount.toFixed(2) }) } },
  };
  langchain.gate<typeof tools>(session, shared);
  langchain.answerQueued<typeof tools>(session, tools, answer, shared);
  langchain.gate<typeof tools>(session, untyped);
  langchain.gate(session, { tools: { later: { facts: (args) => args } } });
  // @ts-expect-error: no such tool
  langchain.gate<typeof tools>(session, { tools: { refnud: {} } });
  // @ts-expect-error: an amount is no text
  langchain.gate<typeof tools>(session, { tools: { refund: { facts: (it) => it.amount.trim() } } });
  // @ts-expect-error: a misspelt key
  langchain.gate(session, { tool: {} });
  tools[0].invoke({ amount: 1 }, { callbacks: [langchain.sideCalls(session)] });
}

export function openaiAgents(): void {
  const agent: agents.AnyAgent = new Agent({ name: 'desk' });
  // @ts-expect-error: a misspelt key
  agents.gate(session, agent, { modelprovider: undefined });
  // @ts-expect-error: a misspelt key of the agent
  agents.gate(session, new Agent({ name: 'desk', instruction: 'Help.' }));
  // @ts-expect-error: a misspelt key of a sub-agent
  agents.asSubagent(agent, { toolname: 'help' });
}

export function claudeAgentSdk(): void {
  claude.gate(session, {}, untyped);
  claude.gate(
    session,
    {},
    {
      tools: {
        Bash: { facts: ({ command }) => ({ lines: command.split('\n').length }) },
        'shop/refund': { facts: (args) => args },
      },
    },
  );
  // @ts-expect-error: a misspelt key
  claude.gate(session, { maxturns: 3 });
  // @ts-expect-error: a misspelt key
  claude.gatedQuery(session, { prompt, options: { maxturns: 3 } });
  // @ts-expect-error: an MCP tool needs its server
  claude.gate(session, {}, { tools: { refund: {} } });
}

export type Named = [
  ai.KnownSettings<{ model: string }>,
  ai.OtherTools,
  ai.SettingName,
  ai.ToolsOf<{ tools: typeof tools }>,
  agents.ModelSource,
  claude.OptionsFor<'Bash'>,
  claude.QueryParameters,
  langchain.QueuedTool,
  langchain.SideCalls,
  langchain.ToolSurroundings,
];
