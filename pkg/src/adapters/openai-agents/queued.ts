// Runs a stored call as the SDK would have.

import { Agent, type protocol, RunContext, type Tool } from '@openai/agents';
import { fault } from '../../errors.js';
import type { Call } from '../../generated/protocol.js';
import { type Args, aliasOf } from '../call.js';
import type { Runner } from '../stored-call.js';
import { type Action, functionAction, patchAction, shellAction } from './actions.js';
import { aliasOfTool, namespaceOf } from './aliases.js';

interface Surroundings {
  context?: unknown;
  signal?: AbortSignal;
  agent?: Agent;
}

/** The tool that a call is for. Several namespaces may each have one of its name. */
export function toolFor(call: Call, tools: Tool[]): Tool | undefined {
  const alias = aliasOf(call);
  const named = tools.filter(({ name }) => name === call.tool);
  const exact = named.find((tool) => aliasOfTool(tool) === alias);
  if (exact) return exact;
  // An MCP tool does not show its server, and a stored call need not say its namespace.
  const possible = alias ? named.filter((tool) => !namespaceOf(tool)) : named;
  if (possible.length <= 1) return possible[0];
  const message = `Several tools are named \`${call.tool}\`. Give only the one that the request is for.`;
  throw fault('bad_argument', message);
}

export function runnerOf(tool: Tool, callId: string, given: Surroundings): Runner | undefined {
  const { signal } = given;
  const context =
    given.context instanceof RunContext ? given.context : new RunContext(given.context);
  const runner = <Result>(actionFor: (args: Args) => Action<Result>): Runner => ({
    prepare: () => signal?.throwIfAborted(),
    async parse(edit) {
      await actionFor(edit).check(edit, context, given.agent ?? new Agent({ name: 'toolgate' }));
      return edit;
    },
    run: (args) => actionFor(args).perform(args, context),
    read: (result) => actionFor({}).read(result as Result),
  });

  if (tool.type === 'apply_patch') return runner(() => patchAction(tool));
  if (tool.type === 'shell') {
    const { shell } = tool;
    return shell && runner(() => shellAction(shell));
  }
  if (tool.type !== 'function') return undefined;
  return runner((args) => {
    const namespace = namespaceOf(tool);
    const toolCall: protocol.FunctionCallItem = {
      type: 'function_call',
      callId,
      name: tool.name,
      arguments: JSON.stringify(args),
      ...(namespace && { namespace }),
    };
    return functionAction(tool, { toolCall, signal });
  });
}
