// While the policy has nothing to say, a gated agent sends its provider what an ungated one would.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { createOpenAI } from '@ai-sdk/openai';
import { ChatOpenAI } from '@langchain/openai';
import { Agent, OpenAIProvider, Runner } from '@openai/agents';
import { experimental_toolCaller, generateText, isStepCount, tool } from 'ai';
import { createAgent, modelRetryMiddleware } from 'langchain';
import { loadPolicy } from 'toolgate';
import { z } from 'zod';
import * as ai from './drivers/ai.js';
import * as langchain from './drivers/langchain.js';
import * as agents from './drivers/openai-agents.js';
import { provider } from './provider.js';
import { lookup, shopTools } from './world.js';

/** Runs `converse` with no session and with one, and compares all that the provider was sent. */
async function assertSame(t, calls, converse) {
  const sent = [];
  for (const session of [undefined, loadPolicy('full-auto').session()]) {
    const { requests, ...client } = await provider(t, { calls });
    await converse(session, client);
    sent.push(requests);
  }
  assert.equal(sent[0].length, calls.length + 1);
  assert.deepEqual(sent[1], sent[0]);
}

describe('the AI SDK sends the same request', () => {
  const tools = ai.toolsOf(shopTools([]));
  const inputSchema = z.object({ order: z.string() });

  class Lookup {
    #found = 'Found.';
    inputSchema = inputSchema;
    get description() {
      return `Says "${this.#found}"`;
    }
    execute() {
      return this.#found;
    }
    toModelOutput({ output }) {
      return { type: 'text', value: output + this.#found };
    }
  }
  const hidden = Object.defineProperty({ ...tools.lookup }, 'description', { value: 'Finds.' });
  const bind = (callees) =>
    tool({ description: Object.keys(callees).join(), inputSchema, execute: () => 'Ran.' });
  const script = experimental_toolCaller(tool({ inputSchema }), { type: 'local', bind });

  const cases = {
    'with no tools': [[], {}],
    'with tools and a result': [
      [lookup('a')],
      { tools, instructions: 'Help.', maxOutputTokens: 99 },
    ],
    'with some tools active': [[], { tools, activeTools: ['refund'] }],
    'with no tool active': [[], { tools, activeTools: [], toolChoice: 'none' }],
    'with a tool that is an instance': [[lookup('a')], { tools: { lookup: new Lookup() } }],
    'with a property that is not enumerable': [[], { tools: { lookup: hidden } }],
    'with a tool that calls others': [
      [],
      { tools: { ...tools, script }, experimental_toolCallers: { lookup: ['script'] } },
    ],
  };
  for (const [name, [calls, given]] of Object.entries(cases)) {
    test(name, (t) =>
      assertSame(t, calls, (session, client) => {
        const model = createOpenAI(client)('gpt-5-mini');
        const settings = { model, prompt: 'Go.', stopWhen: isStepCount(3), ...given };
        return generateText(session ? ai.adapter.gate(session, settings) : settings);
      }),
    );
  }
});

describe('OpenAI Agents sends the same request', () => {
  const tools = agents.toolsOf(shopTools([]));
  const prompt = { promptId: 'pmpt_1' };
  const reasons = {
    reasoning: { effort: 'high' },
    text: { verbosity: 'high' },
    providerData: { reasoning: { effort: 'low' }, text: { verbosity: 'low' }, user: 'u' },
  };
  const cases = {
    'with the default model': {},
    'with tools and a result': { agent: { tools }, calls: [lookup('a')] },
    'with a reasoning model': { agent: { model: 'gpt-5' } },
    'with an older model': { agent: { model: 'gpt-4.1' } },
    'with settings of its own': { agent: { model: 'gpt-5', modelSettings: { topP: 1 } } },
    'with reasoning settings for an older model': {
      agent: { model: 'gpt-4.1', modelSettings: reasons },
    },
    'with reasoning settings for the default model': { agent: { modelSettings: reasons } },
    "with the runner's settings": { config: { modelSettings: { reasoning: { summary: 'auto' } } } },
    "with the runner's model": { config: { model: 'gpt-5' }, tellsOfRunner: true },
    'with a stored prompt': { agent: { prompt } },
    'with a stored prompt and a model': { agent: { prompt, model: 'gpt-5' } },
    'with a stored prompt and no tools': { agent: { prompt, tools: [] } },
    'through Chat Completions': { agent: { tools }, useResponses: false },
    'through Chat Completions, with an effort': {
      agent: { tools },
      config: { modelSettings: { reasoning: { effort: 'high' } } },
      useResponses: false,
    },
  };
  for (const [name, { agent, config, calls = [], ...how }] of Object.entries(cases)) {
    test(name, (t) =>
      assertSame(t, calls, (session, client) => {
        const modelProvider = new OpenAIProvider({ ...client, useResponses: how.useResponses });
        const runner = new Runner({ modelProvider, ...config });
        const plain = new Agent({ name: 'desk', ...agent });
        const options = how.tellsOfRunner ? { runner } : { modelProvider };
        return runner.run(session ? agents.adapter.gate(session, plain, options) : plain, 'Go.');
      }),
    );
  }
});

describe('LangChain sends the same request', () => {
  const tools = langchain.toolsOf(shopTools([]));
  const cases = {
    'with no tools': [[], {}],
    'with tools and a result': [[lookup('a')], { tools, systemPrompt: 'Help.' }],
    "with a provider's tool": [[], { tools: [...tools, { type: 'web_search' }] }],
    'behind other middleware': [[lookup('a')], { tools, middleware: [modelRetryMiddleware()] }],
  };
  for (const [name, [calls, { middleware = [], ...given }]] of Object.entries(cases)) {
    test(name, (t) =>
      assertSame(t, calls, (session, { apiKey, baseURL }) => {
        const client = { apiKey, configuration: { baseURL }, useResponsesApi: true };
        const model = new ChatOpenAI({ model: 'gpt-5-mini', ...client });
        const all = session ? [...middleware, langchain.adapter.gate(session)] : middleware;
        return createAgent({ model, ...given, middleware: all }).invoke({ messages: 'Go.' });
      }),
    );
  }
});
