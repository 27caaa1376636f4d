// toolgate/ai: the gate for the AI SDK.

import { dynamicTool, jsonSchema, type PrepareStepFunction, type ToolSet } from 'ai';
import { fault } from '../errors.js';
import type { BaseSession } from '../session/base.js';
import { gatedModel } from './ai/model.js';
import { execute, gatedTool, partsOf, read, toolApproval } from './ai/tools.js';
import { Gate, type GateOptions } from './gate.js';
import { type QueuedAnswer, type QueuedOutcome, runQueued } from './queued.js';
import type { Scope } from './subagent.js';
import { CONTINUE_TOOL, GO_ON } from './wording.js';

export * from './shared.js';

/** The settings that the gate reads. */
interface Settings {
  tools?: ToolSet;
  activeTools?: readonly string[];
  toolApproval?: unknown;
  prepareStep?: PrepareStepFunction<ToolSet>;
  prepareCall?: (call: unknown) => Settings | PromiseLike<Settings>;
}

/**
 * Puts the settings of `generateText`, `streamText` or a `ToolLoopAgent` behind the gate.
 *
 * ```ts
 * const result = await generateText(gate(session, { model, tools, messages, stopWhen }));
 * ```
 */
export function gate<const Given extends object>(
  scope: Scope,
  settings: Given,
  options?: GateOptions,
): Given {
  const { prepareCall }: Settings = settings;
  if (!prepareCall) return { ...settings, ...gated(new Gate(scope, options), settings) };
  // An agent's `prepareCall` may replace any setting, so the gate goes on what it returns.
  const prepare = async (call: unknown) =>
    gate(scope, { ...(await prepareCall(call)), prepareCall: undefined }, options);
  return { ...settings, prepareCall: prepare };
}

function gated(gate: Gate, settings: Settings): Settings {
  if (settings.toolApproval) {
    const message = 'The gate takes the place of `toolApproval`. Move its rules to the policy.';
    throw fault('bad_argument', message);
  }
  const made = new Set<string>();
  const tools: ToolSet = {};
  for (const [name, tool] of Object.entries(settings.tools ?? {})) {
    tools[name] = gatedTool(gate, name, tool);
  }
  tools[CONTINUE_TOOL] = dynamicTool({ inputSchema: jsonSchema({}), execute: () => GO_ON });

  const prepareStep: PrepareStepFunction<ToolSet> = async (step) => {
    made.clear();
    const own = await settings.prepareStep?.(step);
    const turn = await gate.turn({
      input: [
        own?.instructions ?? own?.system ?? step.instructions,
        own?.messages ?? step.messages,
      ],
      fromUser: step.messages.at(-1)?.role === 'user',
      answered: partsOf(step.messages).flatMap((part) =>
        part.type === 'tool-result' ? [part.toolCallId] : [],
      ),
    });
    const model = gatedModel(gate, own?.model ?? step.model, turn, made);
    if (!turn.explains) return { ...own, model };
    const active = own?.activeTools ?? settings.activeTools;
    return { ...own, model, toolChoice: 'auto', activeTools: active && [...active, CONTINUE_TOOL] };
  };
  return { tools, prepareStep, toolApproval: toolApproval(gate, made) };
}

/**
 * Answers a request that needs a role. If that approves it, the stored call runs, once.
 *
 * @param tools The tools as they were given to `gate`.
 * @throws {ToolgateError} `unknown_request` if it has been answered, `role_required` without the role.
 */
export function answerQueued(
  session: BaseSession,
  tools: ToolSet,
  answer: QueuedAnswer,
  options?: GateOptions,
): Promise<QueuedOutcome> {
  const find = (name: string, toolCallId: string) => {
    const tool = tools[name];
    return (
      tool?.execute && {
        run: (args: unknown) => execute(tool, args, { toolCallId, messages: [] }),
        read,
      }
    );
  };
  return runQueued(session, answer, find, options);
}
