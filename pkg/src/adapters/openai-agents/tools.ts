// The tools' side of the OpenAI Agents SDK: approval, and execution.

import * as sdk from '@openai/agents';
import {
  type Agent,
  type ApplyPatchOperation,
  type FunctionTool,
  type HostedTool,
  type RunContext,
  RunToolApprovalItem,
  type ShellAction,
  type Tool,
} from '@openai/agents';
import { DeniedError, fault, NothingDoneError } from '../../errors.js';
import { outputOf } from '../../session/run.js';
import { randomId } from '../../system.js';
import { type Args, argsOf, type ModelCall } from '../call.js';
import type { Gate, Ruling } from '../gate.js';
import { callStatus } from '../status.js';
import {
  type Action,
  functionAction,
  patchAction,
  patchArgs,
  SDK_ERROR,
  shellAction,
  shellArgs,
} from './actions.js';
import { aliasOfTool } from './aliases.js';

const NO_BLANKET = '`alwaysApprove` does not answer a request that nobody has seen.';

/** Puts one agent's tools behind the gate. */
export class Toolbox {
  /** The id of the latest reply's call, if it made just one. */
  loneCall?: string;
  readonly #gate: Gate;
  readonly #agent: Agent;
  /** Makes a tool of `asSubagent` a child of this agent, and gives any other back. */
  readonly #adopt: (tool: Tool) => Tool;
  /** The SDK tells a tool that a search finds again from a rival of the same name by its identity. */
  readonly #gated = new WeakMap<Tool, Tool>();
  /** From `needsApproval`, which can only say yes or no, to the tool's start. */
  readonly #rulings = new Map<string, Ruling>();
  /** A shell or an editor is told what to do but not for which call, so that is noted as it starts. */
  readonly #starts = new WeakMap<object, { context: RunContext; id: string }>();

  constructor(gate: Gate, agent: Agent, adopt: (tool: Tool) => Tool) {
    this.#gate = gate;
    this.#agent = agent;
    this.#adopt = adopt;
    // A listener would also land on the agent that this one is a copy of.
    const emit = agent.emit.bind(agent);
    agent.emit = (type, ...args) => {
      const { action, operation, callId: id } = Object(args[2]).toolCall ?? {};
      if (action || operation) this.#starts.set(action ?? operation, { context: args[0], id });
      return emit(type, ...args);
    };
  }

  /** @throws {ToolgateError} for a tool that would act where the gate cannot see. */
  gated(tool: Tool, alias = aliasOfTool(tool)): Tool {
    this.#gate.options.meet([tool.name]);
    const gated = this.#gated.get(tool) ?? this.#wrap(this.#adopt(tool), alias);
    this.#gated.set(tool, gated).set(gated, gated);
    return gated;
  }

  #wrap(tool: Tool, alias?: string): Tool {
    const { name } = tool;
    const refusal = (advice: string) =>
      fault('bad_argument', `The gate cannot stand before \`${name}\`. ${advice}`);
    switch (tool.type) {
      case 'function':
        if ('on' in tool) throw refusal('Use `asSubagent(agent)` in place of `agent.asTool()`.');
        return {
          ...tool,
          needsApproval: this.#approval(name, tool.needsApproval, argsOf, {
            alias,
            // A guardrail may take long over a call, or turn it down.
            isImmediate: !tool.inputGuardrails?.length,
          }),
          customDataExtractor: this.#withStatus(tool.customDataExtractor),
          invoke: (context, input, details) => {
            const id = details?.toolCall?.callId ?? randomId();
            const call = { id, tool: name, alias, args: argsOf(JSON.parse(input)) };
            return this.#run(context, call, functionAction(tool, details));
          },
        };
      case 'shell': {
        const { shell } = tool;
        if (!shell) return tool;
        const run = (given: ShellAction) =>
          this.#start(name, given, shellArgs(given), shellAction(shell, given));
        const needsApproval = this.#approval(name, tool.needsApproval, shellArgs);
        return { ...tool, needsApproval, shell: { run } };
      }
      case 'apply_patch': {
        const edit = (given: ApplyPatchOperation) =>
          this.#start(name, given, patchArgs(given), patchAction(tool));
        const editor = { createFile: edit, updateFile: edit, deleteFile: edit };
        const needsApproval = this.#approval(name, tool.needsApproval, patchArgs);
        return { ...tool, needsApproval, editor };
      }
      case 'hosted_tool':
        return this.#withGatedFinds(tool);
      default:
        throw refusal('Make it a function tool.');
    }
  }

  /** A tool search that runs in this process may bring tools that the agent never listed. */
  #withGatedFinds(tool: HostedTool): HostedTool {
    const search = sdk.getClientToolSearchExecutor(tool);
    if (!search) return tool;
    return sdk.attachClientToolSearchExecutor({ ...tool }, async (request) => {
      const found = [(await search(request)) ?? []].flat();
      return found.map((each) => this.gated(each));
    });
  }

  #approval<Input>(
    tool: string,
    own: Approval<Input>,
    translate: (input: Input) => Args,
    { alias, isImmediate }: { alias?: string; isImmediate?: boolean } = {},
  ) {
    return async (context: RunContext, input: Input, id = randomId()) => {
      if (keptToken(context, id)) return true;
      const requires_approval = await own(context, input, id);
      const ruling = await this.#gate.judge({
        id,
        tool,
        alias,
        args: translate(input),
        requires_approval,
        context: context.context,
        startsAtOnce: isImmediate && id === this.loneCall,
      });
      if (ruling.action === 'pause') keepToken(context, this.#agent, id, ruling.ask.request);
      else this.#rulings.set(id, ruling);
      return ruling.action === 'pause';
    };
  }

  /** `customData` is the part of a call's output item that no model is sent. */
  #withStatus(own: FunctionTool['customDataExtractor']): FunctionTool['customDataExtractor'] {
    const { session, agent } = this.#gate;
    if (agent) return own;
    return async (call) => {
      const data = await own?.(call);
      const toolgate = callStatus(session, call.toolCall.callId);
      return toolgate ? { ...data, toolgate } : data;
    };
  }

  #start<Result>(tool: string, given: object, args: Args, action: Action<Result>) {
    const start = this.#starts.get(given);
    if (!start)
      throw fault('bad_argument', `\`${tool}\` runs only in the agent that \`gate\` gave.`);
    return this.#run(start.context, { id: start.id, tool, args }, action);
  }

  async #run<Result>(
    context: RunContext,
    call: ModelCall,
    action: Action<Result>,
  ): Promise<Result> {
    const verdict = await this.#verdict(context, { ...call, context: context.context });
    if (verdict.action === 'refuse') return action.refusal(verdict.text);
    const parse = async (edit: Args) => {
      await action.check(edit, context, this.#agent);
      return edit;
    };
    const outcome = await this.#gate.run(
      { ...call, parse },
      (args) => action.perform(args, context),
      action.read,
    );
    if (outcome.status === 'failed' && outcome.error instanceof NothingDoneError) {
      return action.refusal(`${SDK_ERROR} ${outcome.error.message}`);
    }
    if (outcome.status !== 'denied') return outputOf(outcome);
    return action.refusal(new DeniedError(outcome.decision).message);
  }

  /** The SDK starts a paused call only once it has been approved. */
  async #verdict(context: RunContext, call: ModelCall) {
    const token = keptToken(context, call.id);
    if (token) return this.#gate.resume(call, token, { approve: true });
    const ruling = this.#rulings.get(call.id) ?? (await this.#gate.judge(call));
    this.#rulings.delete(call.id);
    if (ruling.action !== 'pause') return ruling;
    return this.#gate.resume(call, ruling.ask.request, { approve: false, reason: NO_BLANKET });
  }
}

type Approval<Input> = (context: RunContext, input: Input, id?: string) => Promise<boolean>;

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
