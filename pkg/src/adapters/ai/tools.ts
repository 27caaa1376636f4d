// The tools' side of the AI SDK: approval, and execution.

import type {
  Experimental_ToolCallerTool,
  GenericToolApprovalFunction,
  ModelMessage,
  ToolApprovalStatus,
  ToolSet,
} from 'ai';
import { NothingDoneError } from '../../errors.js';
import { outputOf } from '../../session/run.js';
import { type Args, argsOf } from '../call.js';
import type { Gate, Reading, Ruling } from '../gate.js';
import { CONTINUE_TOOL, PAUSED_MARK, pausedMark, reasonsOf } from '../wording.js';
import { partsOf } from './history.js';
import type { Step } from './model.js';
import { parseEdited, revived } from './schemas.js';

type Tool = ToolSet[string];
type Execute = (input: unknown, options: Execution) => unknown;
type Execution = { toolCallId: string; messages: ModelMessage[]; abortSignal?: AbortSignal };
type Approval = GenericToolApprovalFunction<ToolSet, Record<string, unknown>, unknown>;

/** A call that is not among those that the model has just `made` is from a client's history. */
export function toolApproval(gate: Gate, made: Step['made']): Approval {
  const approval: Approval = async ({ toolCall, tools, toolsContext, messages }) => {
    const { toolCallId: id, toolName, input } = toolCall;
    const fresh = made.get(id);
    made.delete(id);
    const tool = tools && Object.hasOwn(tools, toolName) ? tools[toolName] : undefined;
    const own = tool?.needsApproval;
    const context = toolsContext?.[toolName];
    const options = { toolCallId: id, messages, context };
    const flagged = typeof own === 'function' ? await own(input as never, options) : own;
    if (toolName === CONTINUE_TOOL || toolCall.providerExecuted || !tool?.execute) {
      return flagged ? 'user-approval' : undefined;
    }
    const call = { id, tool: toolName, args: argsOf(input), requires_approval: flagged, context };
    if (fresh) return statusOf(await gate.judge({ ...call, ...fresh }));
    return statusOf(await gate.resume(call, tokenFor(id, messages), { approve: true }));
  };
  // A tool's own `needsApproval` may throw, and the reply has to be charged as the run ends.
  return (request) => Promise.resolve(approval(request)).finally(() => gate.replies.flush());
}

function statusOf(ruling: Ruling): ToolApprovalStatus {
  if (ruling.action === 'run') return undefined;
  if (ruling.action === 'refuse') return { type: 'denied', reason: ruling.text };
  return {
    type: 'user-approval',
    reason: `${reasonsOf(ruling.ask)} ${pausedMark(ruling.ask.request)}`,
  };
}

/** The token of the request for this call that the history's last message approves. */
function tokenFor(id: string, messages: ModelMessage[]): string | undefined {
  const approved = partsOf(messages.slice(-1)).flatMap((part) =>
    part.type === 'tool-approval-response' && part.approved ? [part.approvalId] : [],
  );
  const request = partsOf(messages)
    .filter((part) => part.type === 'tool-approval-request')
    .findLast((part) => part.toolCallId === id && approved.includes(part.approvalId));
  return request?.reason?.match(PAUSED_MARK)?.[1];
}

export function gatedTool(gate: Gate, name: string, tool: Tool): Tool {
  const gated = withGatedExecute(gate, name, tool);
  const { experimental_toolCaller: caller } = tool as Partial<Experimental_ToolCallerTool>;
  if (!caller) return gated;
  // A tool that calls others, as in code mode, is replaced at each step by what its `bind` makes.
  const value =
    caller.type === 'local'
      ? {
          ...caller,
          bind: (tools: ToolSet) => withGatedExecute(gate, name, caller.bind(tools) as Tool),
        }
      : caller;
  return Object.defineProperty(copyOf(gated), 'experimental_toolCaller', { value });
}

function withGatedExecute(gate: Gate, name: string, tool: Tool): Tool {
  if (!tool.execute) return tool;
  const parse = (edit: Args) => parseEdited(tool, edit);
  const run = async (input: unknown, options: Execution, show?: (value: unknown) => unknown) => {
    const call = { id: options.toolCallId, tool: name, args: argsOf(input), parse };
    const aborted = new NothingDoneError('The run was aborted before the tool began.');
    const start = async (args: Args) => {
      const given = args === call.args ? input : await revived(tool, args);
      if (options.abortSignal?.aborted) throw aborted;
      return execute(tool, given, options, show);
    };
    const outcome = await gate.run(call, start, read);
    if (outcome.status === 'failed' && outcome.error === aborted) throw options.abortSignal?.reason;
    return outputOf(outcome);
  };

  // The SDK has to know at once whether outputs will stream, which is before the tool may start.
  async function* stream(input: unknown, options: Execution) {
    const { readable, writable } = new TransformStream();
    const writer = writable.getWriter();
    run(input, options, (value) => writer.write(value))
      .then(() => writer.close())
      .catch((error) => writer.abort(error));
    yield* readable;
  }
  const streams = Object.prototype.toString.call(tool.execute).includes('AsyncGenerator');
  return Object.assign(copyOf(tool), { execute: streams ? stream : run });
}

/**
 * A copy that asks the tool itself for what a spread loses: properties that are not enumerable, and
 * a class's getters and methods, which may read its private fields.
 */
function copyOf(tool: Tool): Tool {
  return new Proxy({ ...tool } as Tool, {
    has: (copy, key) => key in copy || key in tool,
    get(copy, key) {
      if (Object.hasOwn(copy, key)) return Reflect.get(copy, key);
      const value = Reflect.get(tool, key);
      const isMethod = typeof value === 'function' && !String(key).endsWith('Schema');
      return isMethod ? value.bind(tool) : value;
    },
  });
}

/** Runs a tool to its last output, and shows each one that it streams. */
export async function execute(
  tool: Tool,
  input: unknown,
  options: Execution,
  show?: (value: unknown) => unknown,
): Promise<unknown> {
  options.abortSignal?.throwIfAborted();
  const result = (tool.execute as Execute).call(tool, input, options);
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (last of result as AsyncIterable<unknown>) await show?.(last);
  return last;
}

/** An MCP tool does not throw, but flags its output. */
export function read(output: unknown): Reading {
  return { output, failed: Object(output).isError === true };
}
