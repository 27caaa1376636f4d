// The tools' side of the OpenAI Agents SDK: approval, and execution.

import {
  type Agent,
  type FunctionTool,
  type RunContext,
  RunToolApprovalItem,
} from '@openai/agents';
import { DeniedError } from '../../errors.js';
import { randomId } from '../../system.js';
import { argsOf, type Gate, type ModelCall, outputOf, type Ruling } from '../gate.js';
import type { Args } from '../redeem.js';

/** How the SDK words an error that a tool threw, by the time that the gate can see it. */
const SDK_ERROR = /^An error occurred while (running|calling|parsing)/;
const NO_BLANKET = '`alwaysApprove` does not answer a request that nobody has seen.';

export function gatedTool(gate: Gate, agent: Agent, tool: FunctionTool): FunctionTool {
  /** From `needsApproval`, which can only say yes or no, to `invoke`. */
  const rulings = new Map<string, Ruling>();

  async function judge(context: RunContext, call: ModelCall): Promise<Ruling> {
    const requires_approval = await tool.needsApproval(context, call.args as never, call.id);
    return gate.judge({ ...call, requires_approval });
  }

  /** The SDK invokes a paused call only once it has been approved. */
  async function verdict(context: RunContext, call: ModelCall) {
    const token = keptToken(context, call.id);
    if (token) return gate.resume(call, token, { approve: true });
    const ruling = rulings.get(call.id) ?? (await judge(context, call));
    rulings.delete(call.id);
    if (ruling.action !== 'pause') return ruling;
    return gate.resume(call, ruling.ask.request, { approve: false, reason: NO_BLANKET });
  }

  return {
    ...tool,

    async needsApproval(context, input, id = randomId()) {
      if (keptToken(context, id)) return true;
      const ruling = await judge(context, { id, tool: tool.name, args: argsOf(input) });
      if (ruling.action === 'pause') keepToken(context, agent, id, ruling.ask.request);
      else rulings.set(id, ruling);
      return ruling.action === 'pause';
    },

    async invoke(context, input, details) {
      const id = details?.toolCall?.callId ?? randomId();
      const call = { id, tool: tool.name, args: argsOf(JSON.parse(input)) };
      const ruling = await verdict(context, call);
      if (ruling.action === 'refuse') return ruling.text;
      const start = (args: Args) => {
        // The tool's time may have run out while an approver thought it over.
        details?.signal?.throwIfAborted();
        return tool.invoke(context, args === call.args ? input : JSON.stringify(args), details);
      };
      const outcome = await gate.run(call, start, (output) => ({
        output,
        failed: isSdkError(output),
      }));
      if (outcome.status === 'denied') return new DeniedError(outcome.decision).message;
      return outputOf(outcome);
    },
  };
}

export function isSdkError(output: unknown): boolean {
  return typeof output === 'string' && SDK_ERROR.test(output);
}

// A request's token has to be saved with the run. The context's record of approvals is the one part
// of a RunState that a tool can both write and read, so it goes there, under a tool that is not real.
const KEEPER = 'toolgate_request';

function keepToken(context: RunContext, agent: Agent, id: string, message?: string): void {
  const callId = `${KEEPER}:${id}`;
  const item = { type: 'function_call' as const, name: KEEPER, callId, arguments: '{}' };
  context.rejectTool(new RunToolApprovalItem(item, agent), { message });
}

function keptToken(context: RunContext, id: string): string | undefined {
  return context.getRejectionMessage(KEEPER, `${KEEPER}:${id}`);
}
