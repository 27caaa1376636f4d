// toolgate/openai-agents: the gate for the OpenAI Agents SDK.

import {
  type Agent,
  type FunctionTool,
  Handoff,
  type ModelProvider,
  RunContext,
  type Tool,
  tool,
} from '@openai/agents';
import { DeniedError, fault } from '../errors.js';
import type { BaseSession } from '../session/base.js';
import { Gate, type GateOptions } from './gate.js';
import { gatedModel, marked } from './openai-agents/model.js';
import { gatedTool, isSdkError } from './openai-agents/tools.js';
import { type QueuedAnswer, type QueuedOutcome, runQueued } from './queued.js';
import { type Scope, type SubagentOptions, subagent } from './subagent.js';
import { CONTINUE_TOOL, GO_ON } from './wording.js';

export * from './shared.js';

// biome-ignore lint/suspicious/noExplicitAny: this is how the SDK itself spells an agent of any kind
type AnyAgent = Agent<any, any>;

export interface AgentOptions extends GateOptions {
  /** Looks up a model that an agent gives by name. The default is the SDK's default provider. */
  modelProvider?: ModelProvider;
}

/** What `asChild` was given, by the tool that it made. */
const children = new WeakMap<object, (parent: Scope, options: AgentOptions) => FunctionTool>();

/**
 * A copy of an agent that is behind the gate, with its MCP tools and all that it hands off to.
 *
 * ```ts
 * const result = await run(gate(session, agent), input);
 * ```
 */
export function gate<Given extends AnyAgent>(
  scope: Scope,
  agent: Given,
  options: AgentOptions = {},
): Given {
  const gate = new Gate(scope, options);
  const copies = new Map<AnyAgent, AnyAgent>();

  function copyOf(original: AnyAgent): AnyAgent {
    const made = copies.get(original);
    if (made) return made;
    // Unlike `clone`, this keeps the agent's listeners.
    const copy: AnyAgent = Object.assign(Object.create(Object.getPrototypeOf(original)), original);
    copies.set(original, copy);
    const admit = (given: Tool): Tool => {
      const own = children.get(given)?.(scope, options) ?? checked(given);
      return own.type === 'function' ? marked(gatedTool(gate, copy, own)) : own;
    };
    copy.tools = [...original.tools.map(admit), marked(continuation())];
    copy.getMcpTools = async (...args) => (await original.getMcpTools(...args)).map(admit);
    copy.model = gatedModel(gate, original.model, options.modelProvider);
    copy.handoffs = original.handoffs.map((target) =>
      target instanceof Handoff ? target.clone({ agent: copyOf(target.agent) }) : copyOf(target),
    );
    return copy;
  }
  return copyOf(agent) as Given;
}

/** Refuses a tool that would act on this machine, or start an agent, where the gate cannot see. */
function checked(given: Tool): Tool {
  const refusal = (advice: string) =>
    fault('bad_argument', `The gate cannot stand before \`${given.name}\`. ${advice}`);
  if (given.type === 'function' && 'on' in given) {
    throw refusal('Use `asChild(agent, options)` in place of `agent.asTool(options)`.');
  }
  const isHosted = given.type === 'hosted_tool' || (given.type === 'shell' && !given.shell);
  if (given.type === 'function' || isHosted) return given;
  throw refusal('Make it a function tool.');
}

function continuation(): FunctionTool {
  const parameters = { type: 'object', properties: {}, required: [], additionalProperties: false };
  const settings = { name: CONTINUE_TOOL, description: '', parameters: parameters as never };
  return tool({ ...settings, execute: () => GO_ON });
}

/** Like `agent.asTool(options)`, but each run is a gated child of the agent that calls the tool. */
export function asChild(
  agent: AnyAgent,
  { profile, budget, ...settings }: ChildOptions = {},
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
  children.set(unbound, (parent, options) => ({
    ...face,
    invoke(...call) {
      const work = (child: Scope) => toolOf(gate(child, agent, options)).invoke(...call);
      return subagent(parent, work, { name: face.name, profile, budget }).catch((error) => {
        if (!(error instanceof DeniedError)) throw error;
        return `An error occurred while running the tool. ${error.message}`;
      });
    },
  }));
  return unbound;
}

export type ChildOptions = Partial<Parameters<AnyAgent['asTool']>[0]> &
  Omit<SubagentOptions, 'name'>;

/**
 * Answers a request that needs a role. If that approves it, the stored call runs, once.
 *
 * @param tools The tools as the agent had them before `gate`.
 * @throws {ToolgateError} `unknown_request` if it has been answered, `role_required` without the role.
 */
export function answerQueued<Context>(
  session: BaseSession,
  tools: Tool<Context>[],
  answer: QueuedAnswer,
  options: AgentOptions & { context?: Context } = {},
): Promise<QueuedOutcome> {
  const find = (name: string) => {
    const given = tools.find((candidate) => candidate.name === name);
    if (given?.type !== 'function') return undefined;
    const found = children.get(given)?.(session, options) ?? given;
    return async (args: unknown) => {
      const output = await found.invoke(new RunContext(options.context), JSON.stringify(args));
      if (isSdkError(output)) throw new Error(output);
      return output;
    };
  };
  return runQueued(session, answer, find, options);
}
