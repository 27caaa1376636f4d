// All that an agent spends is charged: replies that are cut short, fallbacks, and middleware's own calls.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { createOpenAI } from '@ai-sdk/openai';
import { ChatOpenAI } from '@langchain/openai';
import { Agent, OpenAIProvider, run } from '@openai/agents';
import { generateText, streamText } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import {
  createAgent,
  modelFallbackMiddleware,
  providerStrategy,
  summarizationMiddleware,
} from 'langchain';
import { loadPolicy } from 'toolgate';
import { z } from 'zod';
import * as ai from './drivers/ai.js';
import * as langchain from './drivers/langchain.js';
import * as agents from './drivers/openai-agents.js';
import { provider } from './provider.js';
import { lookup, SHOP, scripted, shopTools } from './world.js';

/** 400 characters, which count as 100 tokens, and what a request adds to them is under 20. */
const PROMPT = 'Go. '.repeat(100);
const SAID = 'Well'.repeat(10);

/** A session, and the `response` events that it has had. */
function watched(changes) {
  const responses = [];
  const log = (line) => {
    const { event } = JSON.parse(line);
    if (event.event === 'response') responses.push(event);
  };
  return { session: loadPolicy({ ...SHOP, ...changes }).session({ log }), responses };
}

function assertEstimated(responses, output_tokens) {
  assert.equal(responses.length, 1);
  const [{ model, usage }] = responses;
  assert.ok(usage.input_tokens >= 100 && usage.input_tokens < 120, `${usage.input_tokens} in`);
  assert.deepEqual([model, usage.output_tokens], ['mock', output_tokens]);
}

/** Aborts a request that is under way, and fails as `fetch` then does. */
function abandon(controller) {
  controller.abort();
  throw controller.signal.reason;
}

function chatModel(model, { apiKey, baseURL }, more) {
  const configuration = { baseURL };
  return new ChatOpenAI({ model, apiKey, configuration, useResponsesApi: true, ...more });
}

describe('tokens that are written to a cache', () => {
  const model = 'gpt-5-mini';
  const askers = {
    'the AI SDK': (session, client) =>
      generateText(ai.adapter.gate(session, { model: createOpenAI(client)(model), prompt: 'Go.' })),
    'OpenAI Agents'(session, client) {
      const options = { modelProvider: new OpenAIProvider(client) };
      return run(agents.adapter.gate(session, new Agent({ name: 'a', model }), options), 'Go.');
    },
    LangChain(session, client) {
      const middleware = [langchain.adapter.gate(session)];
      const agent = createAgent({ model: chatModel(model, client), middleware });
      return agent.invoke({ messages: 'Go.' });
    },
  };
  for (const [name, ask] of Object.entries(askers)) {
    test(`have their own price in ${name}, and are reported only if there are any`, async (t) => {
      const prices = { [model]: { input: 1, cached: 0.5, cache_write: 2, output: 10 } };
      const { session, responses } = watched({ prices });
      for (const cache_write_tokens of [300, 0]) {
        const input_tokens_details = { cached_tokens: 200, cache_write_tokens };
        const usage = { input_tokens: 600, output_tokens: 400, input_tokens_details };
        await ask(session, await provider(t, { usage }));
      }
      assert.deepEqual(
        responses.map(({ usage }) => usage.cache_write_tokens),
        [300, undefined],
      );
      assert.equal(Number(session.status().agents[0].totals.cost), 0.0093);
    });
  }
});

describe('the AI SDK', () => {
  const SPEECH = [
    { type: 'text-start', id: 't' },
    { type: 'text-delta', id: 't', delta: SAID },
  ];
  const finish = (unified, input) => ({
    type: 'finish',
    finishReason: { unified },
    usage: { inputTokens: { total: input }, outputTokens: { total: input } },
  });

  /** Streams `parts`, and then leaves the stream to `end`. */
  async function stream(parts, end) {
    const { session, responses } = watched();
    const controller = new AbortController();
    const left = [...parts];
    const pull = async (source) => {
      await tick();
      return left.length ? source.enqueue(left.shift()) : end(source, controller);
    };
    const doStream = async () => ({ stream: new ReadableStream({ pull }) });
    const model = new MockLanguageModelV4({ modelId: 'mock', doStream });
    const settings = { model, prompt: PROMPT, abortSignal: controller.signal, onError() {} };
    await streamText(ai.adapter.gate(session, settings)).consumeStream({ onError() {} });
    await tick();
    return responses;
  }

  const endings = {
    'is aborted': (_, controller) => abandon(controller),
    'is aborted, and its provider takes no notice': (_, controller) => controller.abort(),
    breaks: (source) => source.error(new Error('The connection was lost.')),
    'ends with no last part': (source) => source.close(),
  };
  for (const [name, end] of Object.entries(endings)) {
    test(`a stream that ${name} is charged by its size`, async () => {
      assertEstimated(await stream(SPEECH, end), 10);
    });
  }

  test('so is one that ends in an error, with no usage', async () => {
    assertEstimated(await stream([...SPEECH, finish('error')], (source) => source.close()), 10);
  });

  test('a stream that is aborted after its last part is charged once, as reported', async () => {
    const responses = await stream([...SPEECH, finish('stop', 7)], endings['is aborted']);
    assert.deepEqual(
      responses.map(({ usage }) => usage.input_tokens),
      [7],
    );
  });

  test('a stream that fails before the model has said anything is free', async () => {
    assert.deepEqual(await stream([], endings.breaks), []);
  });

  test('a plain request that is aborted is charged its input', async () => {
    const { session, responses } = watched();
    const controller = new AbortController();
    const model = new MockLanguageModelV4({
      modelId: 'mock',
      doGenerate: async () => abandon(controller),
    });
    const settings = { model, prompt: PROMPT, abortSignal: controller.signal };
    await assert.rejects(generateText(ai.adapter.gate(session, settings)), { name: 'AbortError' });
    assertEstimated(responses, 0);
  });
});

describe('OpenAI Agents', () => {
  test('a stream that is aborted is charged by its size', async () => {
    const { session, responses } = watched();
    const controller = new AbortController();
    const model = {
      async *getStreamedResponse() {
        yield { type: 'output_text_delta', delta: SAID };
        abandon(controller);
      },
    };
    const options = { modelProvider: { getModel: () => model } };
    const agent = agents.adapter.gate(session, new Agent({ name: 'a', model: 'mock' }), options);
    const result = await run(agent, PROMPT, { stream: true, signal: controller.signal });
    await result.completed;
    await tick();
    assertEstimated(responses, 10);
  });

  test('a reply that the SDK rejects as incomplete is charged its input', async (t) => {
    const { session, responses } = watched();
    const modelProvider = new OpenAIProvider(await provider(t, { status: 'incomplete' }));
    const agent = new Agent({ name: 'a', model: 'mock' });
    await assert.rejects(run(agents.adapter.gate(session, agent, { modelProvider }), PROMPT));
    assertEstimated(responses, 0);
  });

  test('the model that a stored prompt chose is the one that is priced', async (t) => {
    const { session, responses } = watched();
    const modelProvider = new OpenAIProvider(await provider(t, { model: 'chosen' }));
    const agent = new Agent({ name: 'a', prompt: { promptId: 'pmpt_1' } });
    await run(agents.adapter.gate(session, agent, { modelProvider }), 'Go.');
    assert.equal(responses[0].model, 'chosen');
  });
});

describe('LangChain', () => {
  const { gate, sideCalls } = langchain.adapter;
  const tools = langchain.toolsOf(shopTools([]));
  const failing = (fail) => Object.assign(langchain.modelOf(fail), { model: 'mock' });

  for (const place of ['before', 'after']) {
    test(`a fallback that is listed ${place} the gate is priced as itself`, async (t) => {
      const { session, responses } = watched();
      const model = Object.assign(langchain.modelOf(assert.fail), { model: 'gpt-5' });
      const fallback = modelFallbackMiddleware(chatModel('gpt-5-mini', await provider(t)));
      const middleware = place === 'before' ? [fallback, gate(session)] : [gate(session), fallback];
      await createAgent({ model, middleware }).invoke({ messages: 'Go.' });
      assert.deepEqual(
        responses.map(({ model }) => model),
        ['gpt-5-mini'],
      );
    });
  }

  test('a model that answers with its date keeps the name that it was given', async (t) => {
    const { session, responses } = watched();
    const model = chatModel('gpt-5', await provider(t, { model: 'gpt-5-2025-08-07' }));
    await createAgent({ model, middleware: [gate(session)] }).invoke({ messages: 'Go.' });
    assert.equal(responses[0].model, 'gpt-5');
  });

  test('a reply that does not fit the response format is charged', async () => {
    const { session, responses } = watched();
    const model = langchain.modelOf(scripted(['No JSON.']));
    const responseFormat = providerStrategy(z.object({ total: z.number() }));
    const agent = createAgent({ model, responseFormat, middleware: [gate(session)] });
    await assert.rejects(agent.invoke({ messages: 'Go.' }), /structured output/);
    assert.equal(responses[0].usage.input_tokens, 10);
  });

  test('a request that is aborted is charged its input', async () => {
    const { session, responses } = watched();
    const controller = new AbortController();
    const model = failing(() => abandon(controller));
    const agent = createAgent({ model, middleware: [gate(session)] });
    await assert.rejects(agent.invoke({ messages: PROMPT }, { signal: controller.signal }));
    await tick();
    assertEstimated(responses, 0);
  });

  /** Runs an agent whose history is summarised after each of its calls. */
  async function summarised(t, session, replies, { onModel } = {}) {
    const callbacks = [sideCalls(session)];
    const model = chatModel('gpt-5-mini', await provider(t), onModel && { callbacks });
    const summaries = summarizationMiddleware({
      model,
      trigger: { messages: 3 },
      keep: { messages: 2 },
    });
    const agent = createAgent({
      model: langchain.modelOf(scripted(replies)),
      tools,
      middleware: [summaries, gate(session)],
    });
    return agent.invoke(
      { messages: 'Go.' },
      { recursionLimit: 50, ...(!onModel && { callbacks }) },
    );
  }

  for (const onModel of [false, true]) {
    const place = onModel ? 'its model' : 'the run';
    test(`a summary is charged once, with \`sideCalls\` on ${place}`, async (t) => {
      const { session, responses } = watched();
      await summarised(t, session, [[lookup('a')], 'Done.'], { onModel });
      assert.deepEqual(
        responses.map(({ model, usage }) => `${model} ${usage.input_tokens}`),
        ['mock 10', 'gpt-5-mini 100', 'mock 10'],
      );
    });
  }

  test('a summary does not pass for the explanation that the agent owes', async (t) => {
    const { session } = watched({ explanation: { required: true } });
    const replies = [[lookup('a')], 'I found it.', [lookup('b', 'order-8')], 'That too.', 'Done.'];
    const { messages } = await summarised(t, session, replies);
    assert.equal(messages.at(-1).text, 'Done.');
  });

  test("a summary is logged as an aside, and is none of the agent's turns", async (t) => {
    const { session, responses } = watched();
    await summarised(t, session, [[lookup('a')], 'Done.']);
    assert.deepEqual(
      responses.map(({ aside }) => aside),
      [undefined, true, undefined],
    );
    assert.equal(session.status().agents[0].totals.turns, 2);
  });
});
