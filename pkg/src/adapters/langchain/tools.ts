// What LangChain does with a tool, for arguments and calls that do not come through an agent.

import { DynamicStructuredTool, DynamicTool, type StructuredTool, ToolMessage } from 'langchain';
import type { Args } from '../call.js';
import type { Runner } from '../stored-call.js';

export type QueuedTool = Pick<StructuredTool, 'name' | 'invoke'>;

/** What a tool finds in its second parameter. */
export interface ToolSurroundings {
  context?: unknown;
  state?: unknown;
  /** As for `agent.invoke`: `configurable`, `signal`, `callbacks` and so on, and a `store`. */
  config?: NonNullable<Parameters<StructuredTool['invoke']>[1]> & { store?: unknown };
}

/** A provider's own tool may have only a `type`, or be known by its one key, as `{ googleSearch: {} }` is. */
export function nameOfTool(tool: object): string {
  const { name, function: definition, type } = Object(tool);
  return String(name ?? definition?.name ?? type ?? Object.keys(tool)[0]);
}

export const NESTED_CALL = 'Its arguments may not have the `type` `tool_call`.';

/** LangChain takes such arguments for a whole call, and runs the tool on the `args` inside them. */
export function isCallInCall(args: unknown): boolean {
  return Object(args).type === 'tool_call';
}

/** Has LangChain check arguments, on a tool that has the same schema and does nothing. */
export async function checkArgs(tool: object | undefined, args: Args): Promise<Args> {
  if (isCallInCall(args)) throw new Error(NESTED_CALL);
  const { schema } = Object(tool);
  if (!schema) return args;
  const blank = new DynamicStructuredTool({
    name: 'toolgate_check',
    description: '',
    schema,
    func: async () => '',
    verboseParsingErrors: true,
  });
  // Unlike `invoke`, this does not report to the callbacks of the run that is going on.
  await blank.call(args);
  return args;
}

export function runnerOf(tool: QueuedTool, id: string, given: ToolSurroundings): Runner {
  const config = { ...given.config, context: given.context };
  const runtime = { ...config, config, toolCallId: id, state: given.state };
  return {
    prepare: () => config.signal?.throwIfAborted(),
    parse: (edit) => checkArgs(tool, edit),
    run(args) {
      if (isCallInCall(args)) throw new Error(NESTED_CALL);
      return toldOf(tool, { type: 'tool_call', id, name: tool.name, args }).invoke(args, runtime);
    },
    read: (result) =>
      ToolMessage.isInstance(result)
        ? { output: result.content, failed: result.status === 'error' }
        : { output: result },
  };
}

/** Given to `invoke`, the call would also turn the tool's output into a message of text. */
function toldOf(tool: QueuedTool, toolCall: object): QueuedTool {
  if (!(tool instanceof DynamicStructuredTool || tool instanceof DynamicTool)) return tool;
  const func: DynamicTool['func'] = (input, manager, config) =>
    tool.func(input, manager, { ...config, toolCall } as typeof config);
  return Object.assign(Object.create(tool), { func });
}
