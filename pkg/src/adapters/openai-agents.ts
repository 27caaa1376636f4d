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
import { Gate, type GateOptions, type Reading } from './gate.js';
import {
  type Action,
  functionAction,
  patchAction,
  SDK_ERROR,
  shellAction,
} from './openai-agents/actions.js';
import { gatedModel } from './openai-agents/model.js';
import { Toolbox } from './openai-agents/tools.js';
import { type QueuedAnswer, type QueuedOutcome, runQueued } from './queued.js';
import type { Args } from './redeem.js';
import { type Scope, type SubagentOptions, subagent } from './subagent.js';
import { CONTINUE_TOOL, GO_ON } from './wording.js';

export * from './shared.js';

// biome-ignore lint/suspicious/noExplicitAny: this is how the SDK itself spells an agent of any kind
type AnyAgent = Agent<any, any>;

export interface AgentOptions extends GateOptions {
  /** Looks up a model that an agent gives by name. The default is the SDK's default provider. */
  modelProvider?: ModelProvider;
}

/** The agent that each gated one is a copy of, so that none is gated twice. */
const originals = new WeakMap<AnyAgent, AnyAgent>();
/** What `asSubagent` was given, by the tool that it made. */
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

  function copyOf(from: AnyAgent): AnyAgent {
    const original = originals.get(from) ?? from;
    const made = copies.get(original);
    if (made) return made;
    // Unlike `clone`, this keeps the agent's listeners.
    const copy: AnyAgent = Object.assign(Object.create(Object.getPrototypeOf(original)), original);
    copies.set(original, copy);
    originals.set(copy, original);
    const toolbox = new Toolbox(gate, copy);
    const admit = (given: Tool) => toolbox.gated(children.get(given)?.(scope, options) ?? given);
    // Frozen, and with no `clone`, since a tool that was added later would run unchecked.
    const tools = Object.freeze([...original.tools.map(admit), continuation()]);
    Object.defineProperty(copy, 'tools', { value: tools, writable: false });
    copy.clone = () => {
      throw fault(
        'bad_argument',
        'A gated agent cannot be cloned, and so cannot be a SandboxAgent. Clone it before `gate`.',
      );
    };
    copy.getMcpTools = async (...args) => (await original.getMcpTools(...args)).map(admit);
    copy.model = gatedModel(gate, original.model, options.modelProvider);
    copy.handoffs = original.handoffs.map((target) =>
      target instanceof Handoff ? target.clone({ agent: copyOf(target.agent) }) : copyOf(target),
    );
    return copy;
  }
  return copyOf(agent) as Given;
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
  children.set(unbound, (parent, options) => ({
    ...face,
    invoke(...call) {
      const work = (child: Scope) => toolOf(gate(child, agent, options)).invoke(...call);
      return subagent(parent, work, { name: face.name, profile, budget }).catch((error) => {
        if (!(error instanceof DeniedError)) throw error;
        return `${SDK_ERROR} ${error.message}`;
      });
    },
  }));
  return unbound;
}

export type AsSubagentOptions = Partial<Parameters<AnyAgent['asTool']>[0]> &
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
  const context = new RunContext(options.context);
  const runner = <Result>({ perform, read }: Action<Result>) => ({
    run: (args: Args) => perform(args, context),
    read: read as (result: unknown) => Reading,
  });
  const find = (name: string) => {
    const given = tools.find((candidate) => candidate.name === name) as Tool | undefined;
    const tool = (given && children.get(given)?.(session, options)) ?? given;
    if (tool?.type === 'function') return runner(functionAction(tool));
    if (tool?.type === 'apply_patch') return runner(patchAction(tool));
    return tool?.type === 'shell' && tool.shell ? runner(shellAction(tool.shell)) : undefined;
  };
  return runQueued(session, answer, find, options);
}
