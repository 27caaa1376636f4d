// The model's side of the AI SDK: what it is sent, and what is made of its reply.

import { gateway, type LanguageModel, type LanguageModelMiddleware, wrapLanguageModel } from 'ai';
import { randomId } from '../../system.js';
import type { Gate, Turn } from '../gate.js';
import { CONTINUE_TOOL, GO_ON } from '../wording.js';

type Model = ReturnType<typeof wrapLanguageModel>;
type Params = Parameters<Model['doGenerate']>[0];
type Message = Params['prompt'][number];
type Reply = Awaited<ReturnType<Model['doGenerate']>>;
type Call = Extract<Reply['content'][number], { type: 'tool-call' }>;
type Part =
  Awaited<ReturnType<Model['doStream']>>['stream'] extends ReadableStream<infer P> ? P : never;

/** A model for one turn. `made` gets the id of each call that it makes. */
export function gatedModel(gate: Gate, given: LanguageModel, turn: Turn, made: Set<string>): Model {
  const provider = globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway;
  const model = typeof given === 'string' ? provider.languageModel(given) : given;

  /** Reports a reply, and gives the calls to add to it. */
  async function report(
    text: string,
    calls: Call[],
    { inputTokens, outputTokens }: Reply['usage'],
  ) {
    const usage = {
      input_tokens: inputTokens.total,
      output_tokens: outputTokens.total,
      cached_tokens: inputTokens.cacheRead,
    };
    await gate.response({ text, model: model.modelId, usage });
    for (const call of calls) made.add(call.toolCallId);
    return turn.explains && !calls.length ? [continuation()] : [];
  }

  const middleware: LanguageModelMiddleware = {
    transformParams: async ({ params }) => restricted(params, turn),

    async wrapGenerate({ doGenerate }) {
      const reply = await doGenerate();
      const text = reply.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      const added = await report(text, reply.content.filter(isOurs), reply.usage);
      return { ...goingOn(reply, added), content: [...reply.content, ...added] };
    },

    async wrapStream({ doStream }) {
      const { stream, ...rest } = await doStream();
      // Calls wait for the end of the reply, since they are judged with its cost counted.
      const calls: Call[] = [];
      let text = '';
      const release = new TransformStream<Part, Part>({
        async transform(part, next) {
          if (part.type === 'text-delta') text += part.delta;
          if (isOurs(part)) return void calls.push(part);
          if (part.type !== 'finish') return next.enqueue(part);
          const added = await report(text, calls, part.usage);
          for (const call of [...calls, ...added]) next.enqueue(call);
          next.enqueue(goingOn(part, added));
        },
      });
      return { ...rest, stream: stream.pipeThrough(release) };
    },
  };
  return wrapLanguageModel({ model, middleware });
}

/** Whether this is a call that the application, and not the provider, is to run. */
function isOurs(part: Part | Reply['content'][number]): part is Call {
  return part.type === 'tool-call' && !part.providerExecuted;
}

function continuation(): Call {
  return { type: 'tool-call', toolCallId: randomId(), toolName: CONTINUE_TOOL, input: '{}' };
}

function goingOn<End extends Pick<Reply, 'finishReason'>>(end: End, added: Call[]): End {
  const isCut = !added.length || !['stop', 'length'].includes(end.finishReason.unified);
  return isCut ? end : { ...end, finishReason: { ...end.finishReason, unified: 'tool-calls' } };
}

/** Tools are withheld here and not by `activeTools`, so that a call of one still reaches the gate. */
function restricted(params: Params, { explains, offers, note }: Turn): Params {
  const tools = params.tools?.filter(({ name }) => name !== CONTINUE_TOOL && offers(name));
  const prompt = [...params.prompt.flatMap(withoutContinuation), ...(note ? [said(note)] : [])];
  return {
    ...params,
    prompt,
    ...(tools?.length ? { tools } : { tools: undefined, toolChoice: undefined }),
    ...(explains && { responseFormat: undefined }),
  };
}

function withoutContinuation(message: Message): Message[] {
  const isAdded = (part: object) => 'toolName' in part && part.toolName === CONTINUE_TOOL;
  if (message.role === 'tool' && message.content.every(isAdded)) return [said(GO_ON)];
  if (message.role !== 'assistant' || !message.content.some(isAdded)) return [message];
  const content = message.content.filter((part) => !isAdded(part));
  return content.length ? [{ ...message, content }] : [];
}

function said(text: string): Message {
  return { role: 'user', content: [{ type: 'text', text }] };
}
