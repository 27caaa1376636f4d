// Plain runs keep model messages. Streamed ones go the way of a chat client, through UI messages.

import * as ai from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import * as adapter from 'toolgate/ai';
import { z } from 'zod';

export { adapter };

/** The options of `answerQueued` that give this context, and where a tool then finds it. */
export const withContext = (context) => ({ toolsContext: { refund: context } });
export const contextIn = (execution) => execution.context;

export function toolsOf(tools) {
  const define = ({ run, fields, flagged }) =>
    ai.tool({ inputSchema: z.object(fields), execute: run, needsApproval: flagged });
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, define(tool)]));
}

export function modelOf(respond) {
  function reply({ prompt, tools = [] }) {
    const { text, calls, usage } = respond(prompt.flatMap(entriesOf), tools);
    const end = {
      finishReason: { unified: calls.length ? 'tool-calls' : 'stop' },
      usage: {
        inputTokens: { total: usage.input, cacheRead: usage.cached },
        outputTokens: { total: usage.output },
      },
    };
    const parts = calls.map(({ id, tool, args }) => ({
      type: 'tool-call',
      toolCallId: id,
      toolName: tool,
      input: JSON.stringify(args),
    }));
    return { text, parts, end };
  }
  return new MockLanguageModelV4({
    modelId: 'mock',
    async doGenerate(request) {
      const { text, parts, end } = reply(request);
      return { content: [{ type: 'text', text }, ...parts], warnings: [], ...end };
    },
    async doStream(request) {
      const { text, parts, end } = reply(request);
      const chunks = [
        { type: 'text-start', id: 't' },
        ...[...text.matchAll(/.{1,4}/gs)].map(([delta]) => ({
          type: 'text-delta',
          id: 't',
          delta,
        })),
        { type: 'text-end', id: 't' },
        ...parts,
        { type: 'finish', ...end },
      ];
      return { stream: ReadableStream.from(chunks) };
    },
  });
}

export async function converse({ scope, respond, tools, options, stream, state, ...input }) {
  const settings = { model: modelOf(respond), tools: toolsOf(tools), stopWhen: ai.isStepCount(50) };
  if (input.context) Object.assign(settings, withContext(input.context));
  const run = stream ? chat : generate;
  const end = await run(adapter.gate(scope, settings, options), JSON.parse(state ?? '[]'), {
    ...input,
    scope,
  });
  return { ...end, history: end.history.flatMap(entriesOf), state: JSON.stringify(end.state) };
}

async function generate(settings, messages, { scope, say, news, answers = {} }) {
  const requests = (among) =>
    among
      .flatMap(({ content }) => content)
      .filter((part) => part.type === 'tool-approval-request' && !part.isAutomatic);
  const content = Object.entries(answers).map(([id, answer]) => ({
    type: 'tool-approval-response',
    approvalId: requests(messages).findLast(({ toolCallId }) => toolCallId === id).approvalId,
    ...approvalOf(answer),
  }));
  if (say && news) messages.push(...(await adapter.outcomeMessages(scope, messages, news)));
  messages.push(say ? { role: 'user', content: say } : { role: 'tool', content });
  const { text, responseMessages } = await ai.generateText({ ...settings, messages });
  const history = [...messages, ...responseMessages];
  const paused = requests(responseMessages).map(({ toolCallId }) => toolCallId);
  return { text, paused, history, state: history, statusOf: (id) => adapter.callStatus(scope, id) };
}

async function chat(settings, messages, { scope, say, news, answers = {} }) {
  if (say && news) {
    const told = await adapter.outcomeMessages(
      scope,
      await ai.convertToModelMessages(messages),
      news,
    );
    for (const { role, content: text } of told) {
      messages.push({ id: ai.generateId(), role, parts: [{ type: 'text', text }] });
    }
  }
  if (say)
    messages.push({ id: ai.generateId(), role: 'user', parts: [{ type: 'text', text: say }] });
  const waiting = (message) => message.parts.filter(({ state }) => state === 'approval-requested');
  for (const part of waiting(messages.at(-1))) {
    part.state = 'approval-responded';
    Object.assign(part.approval, approvalOf(answers[part.toolCallId]));
  }
  const errors = [];
  const result = ai.streamText({
    ...settings,
    messages: await ai.convertToModelMessages(messages),
    onError: ({ error }) => void errors.push(error),
  });
  const stream = ai.toUIMessageStream({ stream: result.stream, onError: String });
  let message = say ? undefined : messages.pop();
  for await (message of ai.readUIMessageStream({ message, stream }));
  if (errors.length) throw errors[0];
  const state = [...messages, message];
  const paused = waiting(message).map(({ toolCallId }) => toolCallId);
  return {
    text: await result.text,
    paused,
    history: await ai.convertToModelMessages(state),
    state,
    statusOf: (id) => adapter.callStatus(scope, id),
  };
}

function approvalOf(answer) {
  return answer === true ? { approved: true } : { approved: false, reason: answer };
}

function entriesOf({ role, content }) {
  if (typeof content === 'string') return [{ role, text: content }];
  return content.flatMap((part) => {
    if (part.type === 'text') return [{ role, text: part.text }];
    if (part.type === 'tool-call') return [{ call: part.toolCallId, tool: part.toolName }];
    if (part.type !== 'tool-result') return [];
    return [{ result: part.toolCallId, text: String(part.output.reason ?? part.output.value) }];
  });
}
