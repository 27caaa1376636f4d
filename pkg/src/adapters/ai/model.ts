// The model's side of the AI SDK: what it is sent, and what is made of its reply.

import * as sdk from 'ai';
import {
  type LanguageModel,
  type LanguageModelMiddleware,
  type ToolSet,
  wrapLanguageModel,
} from 'ai';
import type { Usage } from '../../generated/protocol.js';
import { randomId } from '../../system.js';
import type { Gate, Turn } from '../gate.js';
import { estimatedUsage } from '../usage.js';
import { CONTINUE_TOOL, GO_ON } from '../wording.js';
import { fits } from './schemas.js';
import { watched } from './stream.js';

type Model = ReturnType<typeof wrapLanguageModel>;
type Params = Parameters<Model['doGenerate']>[0];
type Message = Params['prompt'][number];
type Reply = Awaited<ReturnType<Model['doGenerate']>>;
type Call = Extract<Reply['content'][number], { type: 'tool-call' }>;
type Ending = Pick<Reply, 'finishReason' | 'usage'>;
type Part =
  Awaited<ReturnType<Model['doStream']>>['stream'] extends ReadableStream<infer P> ? P : never;

/** What the model's side and the tools' side share. */
export interface Step {
  tools: ToolSet;
  /** The calls that the model has just made, by their ids. */
  made: Map<string, { startsAtOnce: boolean }>;
}

/** A model for one turn. */
export function gatedModel(gate: Gate, given: LanguageModel, turn: Turn, step: Step): Model {
  const provider = globalThis.AI_SDK_DEFAULT_PROVIDER ?? sdk.gateway;
  const model = typeof given === 'string' ? provider.languageModel(given) : given;

  /** Reports a reply, and gives the calls to add to it. */
  async function report(params: Params, text: string, calls: Call[], end: Ending, usage: Usage) {
    const reply = { text, model: model.modelId, usage };
    const goesOn = ['stop', 'tool-calls'].includes(end.finishReason.unified);
    const isJudgedNext = goesOn && (await reachesGate(calls[0], step.tools, params));
    if (isJudgedNext) gate.replies.hold(reply);
    else await gate.replies.send(reply);
    const startsAtOnce = isJudgedNext && calls.length === 1;
    for (const call of calls) step.made.set(call.toolCallId, { startsAtOnce });
    return turn.explains && !calls.length ? [continuation()] : [];
  }

  /** Makes a request, and charges its input if it is aborted on the way. */
  async function unlessAborted<Result>(request: () => PromiseLike<Result>, signal?: AbortSignal) {
    const isSent = !signal?.aborted;
    try {
      return await request();
    } catch (error) {
      if (isSent && signal?.aborted) await gate.cutShort(turn, model.modelId);
      throw error;
    }
  }

  const middleware: LanguageModelMiddleware = {
    transformParams: async ({ params }) => restricted(params, turn),

    async wrapGenerate({ doGenerate, params }) {
      const reply = await unlessAborted(doGenerate, params.abortSignal);
      const text = reply.content.map((part) => (part.type === 'text' ? part.text : '')).join('');
      const added = await report(params, text, reply.content.filter(isOurs), reply, usageOf(reply));
      return { ...goingOn(reply, added), content: [...reply.content, ...added] };
    },

    async wrapStream({ doStream, params }) {
      const { abortSignal } = params;
      const { stream, ...rest } = await unlessAborted(doStream, abortSignal);
      // Calls wait for the end of the reply, since they are judged with its cost counted.
      const calls: Call[] = [];
      let text = '';
      let outputChars = 0;
      let isCharged = false;
      const release = new TransformStream<Part, Part>({
        async transform(part, next) {
          if (part.type === 'text-delta') text += part.delta;
          if ('delta' in part) outputChars += part.delta.length;
          if (isOurs(part)) return void calls.push(part);
          if (part.type !== 'finish' || isCharged) return next.enqueue(part);
          isCharged = true;
          const isCut = outputChars > 0 && brokeOff(part);
          const usage = isCut ? estimatedUsage(turn.inputChars, outputChars) : usageOf(part);
          const added = await report(params, text, calls, part, usage);
          for (const call of [...calls, ...added]) next.enqueue(call);
          next.enqueue(goingOn(part, added));
        },
      });
      const released = watched(stream.pipeThrough(release), abortSignal, async (how) => {
        // A provider does not bill a request that it fails before any output.
        if (isCharged || (how === 'ended' && !outputChars)) return;
        isCharged = true;
        await gate.cutShort(turn, model.modelId, outputChars);
      });
      return { ...rest, stream: released };
    },
  };
  return wrapLanguageModel({ model, middleware });
}

/** Whether the SDK will put this call to the gate. It does not put one that it cannot parse or run. */
async function reachesGate(call: Call | undefined, tools: ToolSet, params: Params) {
  if (!call || !params.tools?.some(({ name }) => name === call.toolName)) return false;
  const tool = tools[call.toolName];
  if (!tool?.execute || !(await fits(tool, call.input))) return false;
  return !params.abortSignal?.aborted;
}

function usageOf({ usage: { inputTokens, outputTokens } }: Ending): Usage {
  return {
    input_tokens: inputTokens.total,
    output_tokens: outputTokens.total,
    cached_tokens: inputTokens.cacheRead,
    cache_write_tokens: inputTokens.cacheWrite || undefined,
  };
}

/** Whether a stream's last part is one that its provider's client made up, when the rest did not come. */
function brokeOff({ finishReason, usage }: Ending): boolean {
  const isWhole = ['stop', 'length', 'tool-calls', 'content-filter'].includes(finishReason.unified);
  return !isWhole && usage.outputTokens.total === undefined;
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
