// toolgate/ai: the gate for the AI SDK.

import type { Experimental_SandboxSession, ModelMessage, PrepareStepFunction, ToolSet } from 'ai';
import * as sdk from 'ai';
import { fault } from '../errors.js';
import type { Call, Pending } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import type { Outcome } from '../session/types.js';
import { answeredIn, endsWithAnswer, endsWithUser, withResults } from './ai/history.js';
import { gatedModel, type Step } from './ai/model.js';
import { parseContext, parseEdited, revived } from './ai/schemas.js';
import { execute, gatedTool, read, toolApproval } from './ai/tools.js';
import type { KnownSettings, OptionsFor, SettingName, ToolsOf } from './ai/types.js';
import { Gate } from './gate.js';
import type { GateOptions } from './options.js';
import { type OutcomeOptions, untoldOutcomes } from './outcomes.js';
import { type QueuedAnswer, type QueuedOutcome, runApproved, runQueued } from './queued.js';
import type { QueuedTools, Runner } from './stored-call.js';
import type { Scope } from './subagent.js';
import type { OtherTools } from './typed.js';
import { requireVersion } from './version.js';
import { CONTINUE_TOOL, GO_ON } from './wording.js';

export { forClient } from './ai/client.js';
export type { InputOf } from './ai/types.js';
export * from './shared.js';
export type { KnownSettings, OptionsFor, OtherTools, SettingName, ToolsOf };

/** Before this version an approval request has no `reason`, which carries the gate's token. */
const SUPPORTED = {
  name: 'ai',
  since: '7.0.82',
  advice: 'Version 7 needs Node 22: on Node 20, npm picks version 6.',
};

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
 *
 * While the policy has nothing to withhold or to say, the provider gets the same request as without it. A
 * tool's schema may run more than once. A tool whose `execute` is an `async function*` keeps streaming.
 * Deferred tools that a search finds, and tools that call other tools, are gated like the rest.
 *
 * @throws {ToolgateError} `bad_argument` for a version of `ai` that is too old.
 */
export function gate<
  // With a second type parameter, callbacks among the settings would lose their parameters' types.
  const Given extends object,
>(
  scope: Scope,
  settings: KnownSettings<Given>,
  options?: NoInfer<OptionsFor<ToolsOf<Given>>> & OtherTools,
): Given;
/** The same, with options whose type does not know the tools. */
export function gate<const Given extends object>(
  scope: Scope,
  settings: KnownSettings<Given>,
  options?: GateOptions,
): Given;
export function gate(scope: Scope, settings: Settings, options?: object): Settings {
  requireVersion(SUPPORTED, Reflect.has(sdk, 'StreamProviderError'));
  const { prepareCall } = settings;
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
  gate.options.checkAgainst(Object.keys(settings.tools ?? {}));
  const tools: ToolSet = {};
  const current: Step = { tools, made: new Map() };
  for (const [name, tool] of Object.entries(settings.tools ?? {})) {
    tools[name] = gatedTool(gate, name, tool);
  }
  tools[CONTINUE_TOOL] = sdk.dynamicTool({ inputSchema: sdk.jsonSchema({}), execute: () => GO_ON });

  const prepareStep: PrepareStepFunction<ToolSet> = async (step) => {
    current.made.clear();
    const given = await settings.prepareStep?.(step);
    const messages = withResults(given?.messages ?? step.messages);
    const own = messages ? { ...given, messages } : given;
    const turn = await gate.turn({
      input: [
        own?.instructions ?? own?.system ?? step.instructions,
        own?.messages ?? step.messages,
      ],
      fromUser: endsWithUser(step.messages),
      answered: answeredIn(step.messages),
    });
    const model = gatedModel(gate, own?.model ?? step.model, turn, current);
    if (!turn.explains) return { ...own, model };
    const active = own?.activeTools ?? settings.activeTools;
    return { ...own, model, toolChoice: 'auto', activeTools: active && [...active, CONTINUE_TOOL] };
  };
  return { tools, prepareStep, toolApproval: toolApproval(gate, current.made) };
}

/** The options that `gate` was given, and those of `generateText` that reach a tool. */
export interface QueuedOptions extends GateOptions {
  /** Each tool's context, by its name. */
  toolsContext?: Record<string, unknown>;
  messages?: ModelMessage[];
  abortSignal?: AbortSignal;
  experimental_sandbox?: Experimental_SandboxSession;
}

/**
 * Answers a request that needs a role. If that approves it, the stored call runs, once.
 *
 * @param tools The tools as they were given to `gate`.
 * @throws {ToolgateError} `unknown_request` if it has been answered, `role_required` without the
 * role, and `bad_argument` for a bad edit or context, or for facts that cannot be had.
 */
export function answerQueued<Tools extends ToolSet>(
  session: BaseSession,
  tools: Tools,
  answer: QueuedAnswer,
  options?: Omit<QueuedOptions, 'tools'> & NoInfer<OptionsFor<Tools>> & OtherTools,
): Promise<QueuedOutcome>;
/** The same, with options whose type does not know the tools. */
export function answerQueued(
  session: BaseSession,
  tools: ToolSet,
  answer: QueuedAnswer,
  options?: QueuedOptions,
): Promise<QueuedOutcome>;
export async function answerQueued(
  session: BaseSession,
  tools: ToolSet,
  answer: QueuedAnswer,
  options: QueuedOptions = {},
): Promise<QueuedOutcome> {
  return runQueued(session, answer, queuedTools(tools, options), options);
}

/**
 * Runs a call that was approved and has not run, as `store.pending({ state: 'approved' })` lists it
 * after a crash. It is judged once more, and of several workers that try at once, one runs it.
 *
 * @throws {ToolgateError} `bad_argument` for a request that still waits, or as `answerQueued` does.
 */
export function finishQueued<Tools extends ToolSet>(
  session: BaseSession,
  tools: Tools,
  approved: Pending,
  options?: Omit<QueuedOptions, 'tools'> & NoInfer<OptionsFor<Tools>> & OtherTools,
): Promise<Outcome<unknown>>;
/** The same, with options whose type does not know the tools. */
export function finishQueued(
  session: BaseSession,
  tools: ToolSet,
  approved: Pending,
  options?: QueuedOptions,
): Promise<Outcome<unknown>>;
export async function finishQueued(
  session: BaseSession,
  tools: ToolSet,
  approved: Pending,
  options: QueuedOptions = {},
): Promise<Outcome<unknown>> {
  return runApproved(session, approved, queuedTools(tools, options), options);
}

/**
 * A message that tells the model what has become of the calls that were queued in this history, or
 * none if the history has heard it all. Add it before the user's next message, and keep it.
 *
 * It tells of calls that ran, were edited, refused or denied, or expired. A history that has lost a queued
 * call's result, as to a summary, gets no news of it, and a session remembers only its latest 32 outcomes.
 * Unlike a person's message, this one does not lift a loop's stop.
 *
 * There is none while the history ends in an answer to a pause.
 */
export async function outcomeMessages(
  session: BaseSession,
  history: readonly ModelMessage[],
  options?: OutcomeOptions,
): Promise<ModelMessage[]> {
  // The SDK resumes a paused call only if its answer is the last message.
  if (endsWithAnswer(history)) return [];
  const content = await untoldOutcomes(session, history, options);
  return content ? [{ role: 'user', content }] : [];
}

function queuedTools(tools: ToolSet, options: QueuedOptions): QueuedTools {
  const { toolsContext, messages = [], abortSignal, experimental_sandbox } = options;
  const runner = ({ tool: name, id: toolCallId }: Call, given: unknown): Runner | undefined => {
    const tool = tools[name];
    if (!tool?.execute) return undefined;
    let context: unknown;
    return {
      async prepare() {
        abortSignal?.throwIfAborted();
        context = await parseContext(name, tool, given);
      },
      parse: (edit) => parseEdited(tool, edit),
      async run(args) {
        const execution = { toolCallId, messages, abortSignal, context, experimental_sandbox };
        return execute(tool, await revived(tool, args), execution);
      },
      read,
    };
  };
  const context = (name: string) => ({
    given: toolsContext?.[name],
    option: `toolsContext.${name}`,
  });
  return { names: Object.keys(tools), context, runner };
}
