import { fakeModel } from '@langchain/core/testing';
import { Command, MemorySaver } from '@langchain/langgraph';
import { AIMessage, createAgent, tool } from 'langchain';
import * as adapter from 'toolgate/langchain';
import { z } from 'zod';

export { adapter };

/** The options of `answerQueued` that give this context, and where a tool then finds it. */
export const withContext = (context) => ({ context });
export const contextIn = (runtime) => runtime.context;

export function toolsOf(tools) {
  return Object.entries(tools).map(([name, { run, fields }]) =>
    tool(run, { name, description: name, schema: z.object(fields) }),
  );
}

export function modelOf(respond) {
  const model = fakeModel();
  let offered;
  const bindTools = model.bindTools.bind(model);
  model.bindTools = (tools) => {
    offered = tools;
    return bindTools(tools);
  };
  for (let turn = 0; turn < 50; turn++) {
    model.respond((messages) => {
      const { text, calls, usage } = respond(messages.flatMap(entriesOf), offered);
      return new AIMessage({
        content: text,
        tool_calls: calls.map(({ id, tool, args }) => ({ id, name: tool, args })),
        response_metadata: { model_name: 'mock' },
        usage_metadata: {
          input_tokens: usage.input,
          output_tokens: usage.output,
          total_tokens: usage.input + usage.output,
          input_token_details: { cache_read: usage.cached },
        },
      });
    });
  }
  return model;
}

export async function converse({ scope, respond, tools, options, stream, state, ...given }) {
  const { say, answers, context, news } = given;
  const checkpointer = Object.assign(new MemorySaver(), state && JSON.parse(state, revive));
  const middleware = [adapter.gate(scope, options)];
  const model = modelOf(respond);
  const agent = createAgent({ model, tools: toolsOf(tools), checkpointer, middleware });
  const config = { configurable: { thread_id: 'thread' }, recursionLimit: 100, context };
  const interrupts = async () =>
    (await agent.graph.getState(config)).tasks.flatMap((task) => task.interrupts);

  const resume = async () =>
    Object.fromEntries(
      (await interrupts()).map(({ id, value }) => [id, decisionOf(answers[value.tool_call_id])]),
    );
  const history = async () => (await agent.graph.getState(config)).values.messages ?? [];
  const told = say && news ? await adapter.outcomeMessages(scope, await history(), news) : [];
  const input = say
    ? { messages: [...told, { role: 'user', content: say }] }
    : new Command({ resume: await resume() });
  let messages;
  if (stream) {
    const events = await agent.stream(input, { ...config, streamMode: ['messages', 'values'] });
    for await (const [mode, state] of events)
      if (mode === 'values') messages = state.messages ?? messages;
  } else ({ messages } = await agent.invoke(input, config));

  const { storage, writes } = checkpointer;
  return {
    text: messages.at(-1).text,
    paused: (await interrupts()).map(({ value }) => value.tool_call_id),
    history: messages.flatMap(entriesOf),
    state: JSON.stringify({ storage, writes }, store),
    statusOf: (id) => messages.findLast((it) => it.tool_call_id === id).response_metadata.toolgate,
  };
}

function decisionOf(answer) {
  if (typeof answer === 'object') return answer;
  return answer === true ? { type: 'approve' } : { type: 'reject', message: answer };
}

// A checkpoint is bytes of JSON. They are saved as text, so that a scenario can alter them.
const store = (_, value) =>
  value instanceof Uint8Array ? { utf8: new TextDecoder().decode(value) } : value;
const revive = (_, value) =>
  value?.utf8 === undefined ? (value ?? undefined) : new TextEncoder().encode(value.utf8);

function entriesOf({ type, text, tool_calls = [], tool_call_id }) {
  if (type === 'tool') return [{ result: tool_call_id, text }];
  const calls = tool_calls.map(({ id, name }) => ({ call: id, tool: name }));
  return [{ role: type === 'ai' ? 'assistant' : 'user', text }, ...calls];
}
