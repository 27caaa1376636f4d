// Claude Code's calls, from their verdicts to their results. It runs them itself, in between.

import type { PermissionResult } from '@anthropic-ai/claude-agent-sdk';
import { fault } from '../../errors.js';
import type { CallResult, Decision } from '../../generated/protocol.js';
import type { BaseSession } from '../../session/base.js';
import { type AdmissionHooks, admitCall } from '../../session/run.js';
import { StoredSession } from '../../session/stored.js';
import type { Resolution } from '../../session/types.js';
import { type Args, canonical, parseEdit } from '../call.js';
import { lacksRole } from '../gate.js';
import { type GateOptions, OptionsByTool } from '../options.js';
import { noteStatus, statusOf } from '../status.js';
import { waits } from '../wording.js';
import { type Children, ignoring } from './children.js';
import { type CallInput, namesOf, withoutCaption } from './messages.js';
import { NO_EXPLANATIONS } from './setup.js';

/** A call that may yet run. */
interface OpenCall {
  input: CallInput;
  /** As they were judged. */
  args: Args;
  /** Its request, while that is on its way to `canUseTool`. */
  request?: string;
}

export class Calls {
  readonly #session: BaseSession;
  readonly #children: Children;
  readonly #options: OptionsByTool;
  readonly #open = new Map<string, OpenCall>();

  constructor(session: BaseSession, children: Children, { tools }: GateOptions) {
    this.#session = session;
    this.#children = children;
    this.#options = new OptionsByTool(tools);
  }

  /** Decides a call. It gives an ask only if it `canPrompt`, and the answer then goes to `afterPrompt`. */
  async judge(input: CallInput, canPrompt: boolean, signal: AbortSignal): Promise<Decision> {
    // No hook can keep a sub-agent from starting. One that was refused has its calls denied.
    const refusal = input.agent_id && (await this.#children.start(input.agent_id));
    if (refusal) return refusal;

    const { approver } = this.#session.host;
    const isRoot = this.#children.nameOf(input.agent_id) === undefined;
    const isStored = this.#session instanceof StoredSession;
    const prompts = (ask: Decision) => canPrompt && !approver && !ask.role;
    // A sub-agent's requests end when it does, so it leaves none behind.
    const queues = (ask: Decision) => isRoot && (Boolean(ask.role) || (isStored && !approver));
    const leavesPending = (ask: Decision) => prompts(ask) || queues(ask);

    const args = withoutCaption(input.tool_name, input.tool_input);
    const decision = await this.#admit({ input, args }, { signal, leavesPending });
    if (decision.decision !== 'ask') return decision;
    if (!prompts(decision)) return { ...decision, decision: 'deny', result: waits(decision) };
    this.#open.set(input.tool_use_id, { input, args, request: decision.request });
    return decision;
  }

  /** Takes what `canUseTool` said when it was `shown` a call. There is no decision if that changes nothing. */
  async afterPrompt(
    id: string,
    shown: Args,
    result: PermissionResult,
    signal: AbortSignal,
  ): Promise<Decision | undefined> {
    const call = this.#open.get(id);
    if (!call) return undefined;
    const { input, request } = call;
    const args =
      result.behavior === 'allow'
        ? withoutCaption(input.tool_name, inputToRun(shown, result.updatedInput))
        : call.args;
    const isEdited = canonical(args) !== canonical(call.args);
    if (!request) return isEdited ? this.#admit({ input, args }, { signal }) : undefined;

    const resolution: Resolution =
      result.behavior === 'allow'
        ? { approve: true, args: isEdited ? args : undefined }
        : { approve: false, reason: result.message };
    const answer = (ask: Decision) => (ask.request === request ? resolution : undefined);
    return this.#admit(call, { signal, answer });
  }

  /** Reports how a call ended, unless the gate had turned it down. */
  async settle(result: CallResult): Promise<void> {
    const call = this.#open.get(result.id);
    if (!call) return;
    this.#open.delete(result.id);
    const { failed } = this.#options.of(keyOf(call.input));
    const hasFailed = result.failed || ('output' in result && failed?.(result.output));
    const agent = this.#children.nameOf(call.input.agent_id);
    const receipt = await this.#session
      .send({ event: 'result', agent, ...result, failed: Boolean(hasFailed) })
      .catch(ignoring('unknown_call', 'unknown_agent'));
    if (receipt?.reminder) throw fault('bad_policy', NO_EXPLANATIONS);
  }

  /** Ends the main agent's calls that will get no result, as when its turn was interrupted. */
  async cancelRest(): Promise<void> {
    for (const [id, { input }] of this.#open) {
      if (!input.agent_id) await this.settle({ id, cancelled: true });
    }
  }

  async #admit({ input, args }: OpenCall, hooks: AdmissionHooks): Promise<Decision> {
    const id = input.tool_use_id;
    const { alias, ...names } = namesOf(input);
    const described = this.#options.describe({ id, tool: keyOf(input), args, alias });
    const agent = this.#children.nameOf(input.agent_id);
    const call = { cwd: input.cwd, ...described, ...names, agent };
    const decision = await admitCall(this.#session, call, {
      ...hooks,
      parseEdit: (edit) => parseEdit(names, edit),
    }).catch((error) => lacksRole(error).decision);
    if (decision.decision === 'allow') this.#open.set(id, { input, args: decision.args ?? args });
    else this.#open.delete(id);
    noteStatus(this.#session, id, decision.decision === 'allow' ? undefined : statusOf(decision));
    return decision;
  }
}

/** A tool's name in `options.tools`. */
function keyOf(input: CallInput): string {
  const { server, tool, alias } = namesOf(input);
  return alias ?? (server ? `${server}/${tool}` : tool);
}

/** Claude Code takes an empty `updatedInput` for none. */
function inputToRun(shown: Args, updated: Args = {}): Args {
  return Object.keys(updated).length ? updated : shown;
}
