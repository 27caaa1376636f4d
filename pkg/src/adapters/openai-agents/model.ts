// The model's side of the OpenAI Agents SDK: what it is sent, and what is made of its reply.

import type {
  AgentInputItem,
  AgentOutputItem,
  Model,
  ModelRequest,
  ModelResponse,
} from '@openai/agents';
import { randomId } from '../../system.js';
import type { Gate, Turn } from '../gate.js';
import { isNews } from '../outcomes.js';
import { CONTINUE_TOOL, GO_ON } from '../wording.js';
import type { McpAliases } from './aliases.js';
import type { ModelChooser } from './choice.js';
import type { Toolbox } from './tools.js';

type Counts = Record<string, number>;

interface Reply extends Pick<ModelResponse, 'output' | 'providerData'> {
  usage: { inputTokens: number; outputTokens: number; inputTokensDetails?: Counts | Counts[] };
}

export function gatedModel(
  gate: Gate,
  chooser: ModelChooser,
  mcpAliases: McpAliases,
  toolbox: Toolbox,
): Model {
  async function begin(request: ModelRequest): Promise<Turn> {
    const items = itemsOf(request);
    // The news of queued calls has the user's role, but nobody said it.
    const last = items.findLast((item) => !isUsers(item) || !isNews(item));
    return gate.turn({
      input: [request.systemInstructions, items],
      fromUser: last !== undefined && isUsers(last),
      answered: items.flatMap((item) =>
        'output' in item && 'callId' in item ? [String(item.callId)] : [],
      ),
    });
  }

  async function finish<R extends Reply>(reply: R, turn: Turn, name?: string): Promise<R> {
    const { output, usage, providerData } = reply;
    const details = [usage.inputTokensDetails ?? []].flat();
    const total = (key: string) => details.reduce((sum, detail) => sum + (detail[key] ?? 0), 0);
    await gate.replies.send({
      text: output.map(textOf).join(''),
      model: name ?? providerData?.model,
      usage: {
        input_tokens: usage.inputTokens,
        output_tokens: usage.outputTokens,
        cached_tokens: total('cached_tokens'),
        cache_write_tokens: total('cache_write_tokens') || undefined,
      },
    });
    const ids = output.flatMap((item) => ('callId' in item ? [String(item.callId)] : []));
    toolbox.loneCall = ids.length === 1 ? ids[0] : undefined;
    if (!turn.explains || ids.length) return reply;
    const call = {
      type: 'function_call',
      callId: randomId(),
      name: CONTINUE_TOOL,
      arguments: '{}',
    };
    return { ...reply, output: [...output, call] };
  }

  return {
    async getResponse(made) {
      const turn = await begin(made);
      const { model, request, name } = await chooser.choose(made);
      const isSent = !request.signal?.aborted;
      let reply: ModelResponse;
      try {
        reply = await model.getResponse(restricted(request, turn, mcpAliases));
      } catch (error) {
        // The SDK rejects an incomplete reply, and tells only its runner of the usage.
        const wasBegun = Object(error).responseStarted || (isSent && request.signal?.aborted);
        if (wasBegun) await gate.cutShort(turn, name);
        throw error;
      }
      return finish(reply, turn, name);
    },

    async *getStreamedResponse(made) {
      const turn = await begin(made);
      const { model, request, name } = await chooser.choose(made);
      const isSent = !request.signal?.aborted;
      let answering = name;
      let outputChars = 0;
      let isCharged = false;
      try {
        for await (const event of model.getStreamedResponse(
          restricted(request, turn, mcpAliases),
        )) {
          if (event.type === 'response_done') {
            isCharged = true;
            yield { ...event, response: await finish(event.response, turn, answering) };
            continue;
          }
          if (event.type === 'output_text_delta') outputChars += event.delta.length;
          if (event.type === 'model')
            answering ??= event.event?.response?.model ?? event.event?.model;
          yield event;
        }
      } finally {
        const wasBegun = outputChars > 0 || (isSent && request.signal?.aborted);
        if (wasBegun && !isCharged) await gate.cutShort(turn, answering, outputChars);
      }
    },

    getRetryAdvice: async (failure) => (await chooser.model()).getRetryAdvice?.(failure),
  };
}

/** Tools are withheld here and not by `isEnabled`, so that a call of one still reaches the gate. */
function restricted(
  request: ModelRequest,
  { explains, offers, note }: Turn,
  mcpAliases: McpAliases,
): ModelRequest {
  const tools = request.tools.filter((tool) => {
    const namespace = tool.type === 'function' ? tool.namespace : undefined;
    const alias = namespace ? `${namespace}/${tool.name}` : mcpAliases.of(tool.name);
    return tool.name !== CONTINUE_TOOL && offers(tool.name, alias);
  });
  const handoffs = request.handoffs.filter(({ toolName }) => offers(toolName));
  const input = [...itemsOf(request).flatMap(withoutContinuation), ...(note ? [said(note)] : [])];
  if (!explains) return { ...request, tools, handoffs, input };
  const modelSettings = { ...request.modelSettings, toolChoice: undefined };
  const plain = { tools, toolsExplicitlyProvided: true, handoffs, outputType: 'text' as const };
  return { ...request, ...plain, input, modelSettings };
}

function withoutContinuation(item: AgentInputItem): AgentInputItem[] {
  if (!('name' in item) || item.name !== CONTINUE_TOOL) return [item];
  return item.type === 'function_call_result' ? [said(GO_ON)] : [];
}

function itemsOf({ input }: ModelRequest): AgentInputItem[] {
  return typeof input === 'string' ? [said(input)] : input;
}

function isUsers(item: AgentInputItem): boolean {
  return 'role' in item && item.role === 'user';
}

function said(content: string): AgentInputItem {
  return { type: 'message', role: 'user', content };
}

function textOf(item: AgentOutputItem): string {
  if (!('role' in item) || item.role !== 'assistant') return '';
  return item.content.map((part) => (part.type === 'output_text' ? part.text : '')).join('');
}
