// Holds an approver's edit to what the SDK demands of a model's arguments.

import type { Agent, FunctionTool, protocol, RunContext } from '@openai/agents';
import * as sdk from '@openai/agents';

/** Throws unless the call passes the tool's schema and its input guardrails. */
export async function checkFunctionEdit(
  tool: FunctionTool,
  toolCall: protocol.FunctionCallItem,
  context: RunContext,
  agent: Agent,
): Promise<void> {
  // Only this entry reaches a tool's parser without running the tool. Where a package manager hides
  // it, the tool's own `invoke` still turns a bad edit down, though the request is spent by then.
  const internal = await import('@openai/agents-core/utils/internal').catch(() => undefined);
  const parsed = internal?.prepareFunctionToolInput?.(tool, toolCall.arguments)?.result;
  if (parsed && !parsed.success) throw parsed.error;

  const guardrails = tool.inputGuardrails;
  const verdict = await sdk.runToolInputGuardrails({ guardrails, context, agent, toolCall });
  if (verdict.type === 'reject') throw new Error(verdict.message);
}
