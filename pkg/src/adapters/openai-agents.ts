// toolgate/openai-agents: the gate for the OpenAI Agents SDK.

import * as sdk from '@openai/agents';
import {
  type Agent,
  type AgentInputItem,
  type FunctionTool,
  getHandoff,
  Handoff,
  type RunContext,
  type Tool,
  tool,
} from '@openai/agents';
import { DeniedError, fault } from '../errors.js';
import type { Call, Pending } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import type { Outcome } from '../session/types.js';
import { Gate } from './gate.js';
import { SDK_ERROR } from './openai-agents/actions.js';
import { McpAliases } from './openai-agents/aliases.js';
import { ModelChooser, type ModelSource } from './openai-agents/choice.js';
import { gatedHandoff } from './openai-agents/handoffs.js';
import { gatedModel } from './openai-agents/model.js';
import { runnerOf, toolFor } from './openai-agents/queued.js';
import { Toolbox } from './openai-agents/tools.js';
import type { GateOptions } from './options.js';
import { type OutcomeOptions, untoldOutcomes } from './outcomes.js';
import { type QueuedAnswer, type QueuedOutcome, runApproved, runQueued } from './queued.js';
import type { QueuedTools } from './stored-call.js';
import { type Scope, type SubagentOptions, subagent } from './subagent.js';
import { requireVersion } from './version.js';
import { CONTINUE_TOOL, GO_ON } from './wording.js';

export { errorFunction } from './openai-agents/actions.js';
export * from './shared.js';
export type { ModelSource };

const SUPPORTED = { name: '@openai/agents', since: '0.16.1' };

// biome-ignore lint/suspicious/noExplicitAny: this is how the SDK itself spells an agent of any kind
export type AnyAgent = Agent<any, any>;

export interface AgentOptions extends GateOptions, ModelSource {}

/** The agent that each gated one is a copy of, so that none is gated twice. */
const originals = new WeakMap<AnyAgent, AnyAgent>();
/** What `asSubagent` was given, by the `invoke` of the tool that it made, which `toolNamespace` keeps. */
const children = new WeakMap<object, Child>();

interface Child {
  agent: AnyAgent;
  invokeUnder(parent: Scope, options: AgentOptions): FunctionTool['invoke'];
}

type Target = AnyAgent['handoffs'][number];

/**
 * A copy of an agent that is behind the gate, with its MCP tools and all that it hands off to.
 *
 * ```ts
 * const result = await run(gate(session, agent), input);
 * ```
 *
 * Tools that a client-side `toolSearchTool` finds are gated too. Each command of a `shellTool` is taken to
 * start in the session's working directory. The `path` of an `applyPatchTool` call has both places of a
 * move. Arguments are compared as the model wrote them, so a repeat of a queued call that spells out a
 * default makes a request of its own.
 *
 * A denied handoff leaves the conversation with its agent, whose model reads why. An allowlist or the
 * `manual` profile alone does not block a handoff, unless the session has `interactive: false`. Under
 * `explanation.required`, the agent that takes over explains the handoff first.
 *
 * @throws {ToolgateError} `bad_argument` for a version of the SDK that is too old.
 */
export function gate<Given extends AnyAgent>(
  scope: Scope,
  agent: Given,
  options: AgentOptions = {},
): Given {
  requireVersion(SUPPORTED, Reflect.has(sdk, 'ModelTimeoutError'));
  const gate = new Gate(scope, options);
  const copies = new Map<AnyAgent, AnyAgent>();

  function copyOf(from: AnyAgent): AnyAgent {
    const original = originals.get(from) ?? from;
    const made = copies.get(original);
    if (made) return made;
    // Unlike `clone`, this keeps the agent's listeners.
    const copy: AnyAgent = Object.assign(Object.create(Object.getPrototypeOf(original)), original);
    copies.set(original, copy);
    originals.set(copy, original);
    const toolbox = new Toolbox(gate, copy, (given) => adopted(given, scope, options));
    // Frozen, and with no `clone`, since a tool that was added later would run unchecked.
    const tools = Object.freeze([
      ...original.tools.map((given) => toolbox.gated(given)),
      continuation(),
    ]);
    Object.defineProperty(copy, 'tools', { value: tools, writable: false });
    copy.clone = () => {
      throw fault(
        'bad_argument',
        'A gated agent cannot be cloned, and so cannot be a SandboxAgent. Clone it before `gate`.',
      );
    };
    const aliases = new McpAliases(original);
    copy.getMcpTools = async (context, ...rest) => {
      const listed = await original.getMcpTools(context, ...rest);
      await aliases.learn(listed, context);
      return listed.map((given) => toolbox.gated(given, aliases.of(given.name)));
    };
    copy.model = gatedModel(gate, new ModelChooser(original, options), aliases, toolbox);
    gateHandoffs(copy, original);
    return copy;
  }

  function gateHandoffs(copy: AnyAgent, original: AnyAgent): void {
    const toCopy = (target: Target) =>
      target instanceof Handoff ? target.clone({ agent: copyOf(target.agent) }) : copyOf(target);
    let targets: Target[] = original.handoffs.map(toCopy);
    Object.defineProperty(copy, 'handoffs', {
      // An agent that is added later is gated by the time that the SDK looks.
      get() {
        for (const [index, target] of targets.entries()) {
          const isGated = originals.has(target instanceof Handoff ? target.agent : target);
          if (!isGated) targets[index] = toCopy(target);
        }
        return targets;
      },
      set(given: Target[]) {
        targets = [...given];
      },
    });
    copy.getEnabledHandoffs = async (context) => {
      const enabled = await original.getEnabledHandoffs.call(copy, context);
      return enabled.map((handoff) => gatedHandoff(gate, copy, handoff));
    };
  }

  const { names, mayGrow } = toolsReachedFrom(agent);
  // While more tools may come, a name is checked only as its tool is called.
  if (mayGrow) gate.options.meet(names);
  else gate.options.checkAgainst(names);
  return copyOf(agent) as Given;
}

/** The tools of an agent, its handoffs and its children, and whether a run may bring more. */
function toolsReachedFrom(first: AnyAgent): { names: string[]; mayGrow: boolean } {
  const names: string[] = [];
  let mayGrow = false;
  const agents = new Set([originals.get(first) ?? first]);
  for (const agent of agents) {
    mayGrow ||= agent.mcpServers.length > 0;
    for (const given of agent.tools) {
      names.push(given.name);
      mayGrow ||= sdk.getClientToolSearchExecutor(given) !== undefined;
      const child = given.type === 'function' && children.get(given.invoke);
      if (child) agents.add(originals.get(child.agent) ?? child.agent);
    }
    for (const { toolName, agent: next } of agent.handoffs.map(getHandoff)) {
      names.push(toolName);
      agents.add(originals.get(next) ?? next);
    }
  }
  return { names, mayGrow };
}

/** A tool of `asSubagent` as a child of `parent`, and any other as it is. */
function adopted(given: Tool, parent: Scope, options: AgentOptions): Tool {
  if (given.type !== 'function') return given;
  const child = children.get(given.invoke);
  return child ? { ...given, invoke: child.invokeUnder(parent, options) } : given;
}

function continuation(): FunctionTool {
  const parameters = { type: 'object', properties: {}, required: [], additionalProperties: false };
  const settings = { name: CONTINUE_TOOL, description: '', parameters: parameters as never };
  return tool({ ...settings, execute: () => GO_ON });
}

/** Like `agent.asTool(options)`, but each run is a gated child of the agent that calls the tool. */
export function asSubagent(
  agent: AnyAgent,
  { profile, budget, ...settings }: AsSubagentOptions = {},
): FunctionTool {
  const toolOf = (from: AnyAgent): FunctionTool => from.asTool(settings as object) as never;
  const { on: _, ...face } = toolOf(agent) as FunctionTool & { on: unknown };
  const unbound: FunctionTool = {
    ...face,
    invoke() {
      throw fault(
        'bad_argument',
        `\`${face.name}\` runs only in an agent that is behind \`gate\`.`,
      );
    },
  };
  children.set(unbound.invoke, {
    agent,
    invokeUnder:
      (parent, options) =>
      (...call) => {
        const work = (child: Scope) => toolOf(gate(child, agent, options)).invoke(...call);
        return subagent(parent, work, { name: face.name, profile, budget }).catch((error) => {
          if (!(error instanceof DeniedError)) throw error;
          return `${SDK_ERROR} ${error.message}`;
        });
      },
  });
  return unbound;
}

export type AsSubagentOptions = Partial<Parameters<AnyAgent['asTool']>[0]> &
  Omit<SubagentOptions, 'name'>;

/** The options that `gate` was given, and those of `run` that reach a tool. */
export interface QueuedOptions<Context> extends AgentOptions {
  context?: Context | RunContext<Context>;
  signal?: AbortSignal;
  /** The agent that the tool's input guardrails are shown, when they check an edit. */
  agent?: AnyAgent;
}

/**
 * Answers a request that needs a role. If that approves it, the stored call runs, once.
 *
 * On version 0.16 of the SDK, only the tool itself turns down an edit that does not fit, and the request is
 * spent by then.
 *
 * @param tools The tools as the agent had them before `gate`.
 * @throws {ToolgateError} `unknown_request` if it has been answered, `role_required` without the
 * role, and `bad_argument` for a bad edit, or for facts or a context that cannot be had.
 */
export async function answerQueued<Context>(
  session: BaseSession,
  tools: Tool<Context>[],
  answer: QueuedAnswer,
  options: QueuedOptions<Context> = {},
): Promise<QueuedOutcome> {
  return runQueued(session, answer, queuedTools(session, tools, options), options);
}

/**
 * Runs a call that was approved and has not run, as `store.pending({ state: 'approved' })` lists it
 * after a crash. It is judged once more, and of several workers that try at once, one runs it.
 *
 * @throws {ToolgateError} `bad_argument` for a request that still waits, or as `answerQueued` does.
 */
export async function finishQueued<Context>(
  session: BaseSession,
  tools: Tool<Context>[],
  approved: Pending,
  options: QueuedOptions<Context> = {},
): Promise<Outcome<unknown>> {
  return runApproved(session, approved, queuedTools(session, tools, options), options);
}

/**
 * A message that tells the model what has become of the calls that were queued in this history, or
 * none if the history has heard it all. Add it before the user's next message, and keep it.
 *
 * It tells of calls that ran, were edited, refused or denied, or expired. A history that has lost a queued
 * call's result, as to a summary, gets no news of it, and a session remembers only its latest 32 outcomes.
 * Unlike a person's message, this one does not lift a loop's stop.
 */
export async function outcomeMessages(
  session: BaseSession,
  history: readonly AgentInputItem[],
  options?: OutcomeOptions,
): Promise<AgentInputItem[]> {
  const content = await untoldOutcomes(session, history, options);
  return content ? [{ type: 'message', role: 'user', content }] : [];
}

function queuedTools<Context>(
  session: BaseSession,
  tools: Tool<Context>[],
  options: QueuedOptions<Context>,
): QueuedTools {
  const names = tools.map(({ name }) => name);
  const context = () => ({ given: options.context, option: 'context' });
  const runner = (call: Call, context: unknown) => {
    const given = toolFor(call, tools as Tool[]);
    return given && runnerOf(adopted(given, session, options), call.id, { ...options, context });
  };
  return { names, context, runner };
}
