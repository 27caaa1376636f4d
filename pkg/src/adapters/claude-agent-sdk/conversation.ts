// Answers the hooks and the `canUseTool` of one conversation, and charges what it spends.

import type {
  CanUseTool,
  HookInput,
  Options,
  PostToolUseHookInput,
  PreSkillShellCommandHookInput,
  PreToolUseHookInput,
  SDKMessage,
  SyncHookJSONOutput,
  UserPromptSubmitHookInput,
} from '@anthropic-ai/claude-agent-sdk';
import { DeniedError, messageOf } from '../../errors.js';
import type { Decision } from '../../generated/protocol.js';
import type { BaseSession } from '../../session/base.js';
import { argsOf } from '../call.js';
import type { GateOptions } from '../options.js';
import type { Scope } from '../subagent.js';
import { childStopped, notRun, reasonsOf } from '../wording.js';
import { Calls } from './calls.js';
import { Children } from './children.js';
import {
  authorOf,
  type CallInput,
  ending,
  replyTo,
  resultOf,
  scheduledPrompt,
  signed,
  withCaption,
} from './messages.js';
import { OwnHooks } from './own-hooks.js';
import { checkSession } from './setup.js';
import { Spending } from './spending.js';

export interface ClaudeOptions extends GateOptions {
  /**
   * What the policy allows runs without Claude Code's own permission check, and so without `canUseTool`.
   *
   * A call that leaves the sandbox still gets that check.
   */
  onlyGate?: boolean;
  /**
   * Hears of a stop, which `stopOf` reads, and of any fault. The default is `console.error`.
   *
   * A fault denies the call that was being judged, and otherwise ends the turn. The reason of a stop is also
   * in a `system` message, and your next prompt lifts a loop's stop.
   */
  onError?: (error: unknown) => void;
}

const NO_EDITS = "A skill's command cannot be edited.";

export class Conversation {
  readonly ownHooks = new OwnHooks();
  readonly #session: BaseSession;
  /** None for the root. */
  readonly #agent?: string;
  readonly #options: Options;
  readonly #settings: ClaudeOptions;
  readonly #children: Children;
  readonly #calls: Calls;
  readonly #spending: Spending;
  /** The prompts that the agent has arranged to be sent. */
  readonly #scheduled = new Set<string>();
  /** Why sub-agents were stopped, until the main agent has been told. */
  readonly #notes = new Set<string>();
  #isSetUp = false;

  constructor(scope: Scope, options: Options, settings: ClaudeOptions) {
    if ('session' in scope) ({ session: this.#session, agent: this.#agent } = scope);
    else this.#session = scope;
    this.#options = options;
    this.#settings = settings;
    this.#children = new Children(this.#session, this.#agent);
    this.#calls = new Calls(this.#session, this.#children, settings);
    this.#spending = new Spending(Boolean(options.resume || options.continue));
  }

  /** Charges what a message says was spent. A sub-agent may have ended by then, so all goes to the gated agent. */
  async charge(message: SDKMessage): Promise<void> {
    try {
      for (const response of this.#spending.read(message)) {
        await this.#session.send({ event: 'response', agent: this.#agent, ...response });
      }
    } catch (error) {
      this.#raise(error);
    }
  }

  /** The gate's one hook. A fault denies the call that it is about, and otherwise ends the turn. */
  async hear(input: HookInput, signal: AbortSignal): Promise<SyncHookJSONOutput> {
    const event = input.hook_event_name;
    try {
      if (event === 'PreToolUse') return await this.#beforeCall(input, signal);
      if (event === 'PreSkillShellCommand') return await this.#beforeSkillCommand(input, signal);
      await this.#report(input);
      return this.#passOnNotes(input);
    } catch (error) {
      this.#raise(error);
      const reason = messageOf(error);
      const isCall = event === 'PreToolUse' || event === 'PreSkillShellCommand';
      return isCall ? replyTo(input, { verdict: 'deny', reason: notRun(reason) }) : ending(reason);
    }
  }

  /** The user's `canUseTool`, whose answers to asks are recorded, and whose edits are judged. */
  prompting(canUseTool: CanUseTool): CanUseTool {
    return async (tool, input, context) => {
      const result = await canUseTool(tool, input, context);
      // The answer went to Claude Code by another way. If it was a yes, the call's result will tell.
      if (!result) return result;
      try {
        const { toolUseID, signal, agentID } = context;
        const decision = await this.#calls.afterPrompt(toolUseID, input, result, signal);
        if (!decision) return result;
        if (decision.decision === 'stop') {
          this.#stopped(decision, agentID);
          return { behavior: 'deny', message: signed(textOf(decision)), interrupt: !agentID };
        }
        if (result.behavior === 'deny') return result;
        if (decision.decision !== 'allow') {
          return { behavior: 'deny', message: signed(textOf(decision)) };
        }
        if (!decision.args) return result;
        return { ...result, updatedInput: withCaption(tool, input, decision.args) };
      } catch (error) {
        this.#raise(error);
        return { behavior: 'deny', message: signed(notRun(messageOf(error))) };
      }
    };
  }

  async #beforeCall(made: PreToolUseHookInput, signal: AbortSignal): Promise<SyncHookJSONOutput> {
    const { edit, denial } = await this.ownHooks.take(made.tool_use_id);
    if (denial !== undefined) return replyTo(made, { verdict: 'deny', reason: denial });
    await this.#setUp();
    const input = { ...made, tool_input: edit ?? made.tool_input };
    const { canUseTool, permissionPrompts } = this.#options;
    // In this mode Claude Code runs a write to one of its sensitive files though a hook asks about it.
    const bypasses = made.permission_mode === 'bypassPermissions';
    const canPrompt = Boolean(canUseTool) && permissionPrompts !== 'none' && !bypasses;
    const decision = await this.#calls.judge(input, canPrompt, signal);
    const { reason, warning, args } = decision;
    if (decision.decision === 'ask') {
      return replyTo(input, { verdict: 'ask', reason: reasonsOf(decision), input: edit, warning });
    }
    if (decision.decision !== 'allow') return this.#refuse(input, decision);

    // A policy says nothing of the sandbox, so leaving it stays a question for Claude Code.
    const leavesSandbox = argsOf(input.tool_input).dangerouslyDisableSandbox;
    const isSettled = decision.code === 'approved' || (this.#settings.onlyGate && !leavesSandbox);
    const toRun = args ? withCaption(input.tool_name, input.tool_input, args) : edit;
    return replyTo(input, {
      verdict: isSettled ? 'allow' : undefined,
      reason,
      input: toRun,
      warning,
    });
  }

  /** Claude Code has no prompt for one of these, takes no edit, and reports no result. */
  async #beforeSkillCommand(
    input: PreSkillShellCommandHookInput,
    signal: AbortSignal,
  ): Promise<SyncHookJSONOutput> {
    await this.#setUp();
    const decision = await this.#calls.judge(input, false, signal);
    if (decision.decision !== 'allow')
      return this.#refuse(input, { ...decision, warning: undefined });
    const id = input.tool_use_id;
    if (decision.args) {
      await this.#calls.settle({ id, cancelled: true });
      return replyTo(input, { verdict: 'deny', reason: notRun(NO_EDITS) });
    }
    // Its output is never seen, so it is like no other's.
    await this.#calls.settle({ id, digest: id, unconfirmed: true });
    return {};
  }

  #refuse(input: CallInput, decision: Decision): SyncHookJSONOutput {
    const { warning } = decision;
    const denial = replyTo(input, { verdict: 'deny', reason: textOf(decision), warning });
    if (decision.decision !== 'stop') return denial;
    this.#stopped(decision, input.agent_id);
    return { ...denial, ...ending(decision.reason) };
  }

  /** A sub-agent's stop is for its parent to hear, which goes on. */
  #stopped(stop: Decision, agentId?: string): void {
    if (agentId) this.#notes.add(childStopped(stop.code, stop.reason));
    else this.#raise(new DeniedError({ ...stop, result: undefined }));
  }

  async #report(input: HookInput): Promise<unknown> {
    switch (input.hook_event_name) {
      case 'UserPromptSubmit':
        return input.agent_id ? undefined : this.#beforePrompt(input);
      case 'PostToolUse':
        return this.#afterCall(input);
      case 'PostToolUseFailure':
        return this.#calls.settle({ id: input.tool_use_id, failed: true });
      case 'PostToolBatch':
        // Only this tells of a call that Claude Code itself has declined.
        for (const { tool_use_id: id } of input.tool_calls) {
          this.ownHooks.forget(id);
          await this.#calls.settle({ id, cancelled: true });
        }
        return;
      case 'SubagentStart':
        return this.#children.start(input.agent_id);
      case 'SubagentStop':
        return this.#children.end(input.agent_id);
      case 'Stop':
        return this.#children.endRest(input.background_tasks?.map(({ id }) => id));
      case 'DirectoryAdded':
        return this.#session.send({ event: 'workspace', path: input.directory });
    }
  }

  async #beforePrompt(input: UserPromptSubmitHookInput): Promise<void> {
    await this.#setUp();
    const author = authorOf(input, this.#scheduled);
    if (author === 'system' || this.#agent) return;
    // A scheduled prompt begins a new turn, which may well repeat the last. But only a person lifts a stop.
    if (author === 'schedule' && (await this.#session.status()).agents[0]?.stop_reason) return;
    await this.#calls.cancelRest();
    await this.#children.endRest();
    await this.#session.send({ event: 'user' });
  }

  async #afterCall(input: PostToolUseHookInput): Promise<void> {
    const prompt = scheduledPrompt(input);
    if (prompt) this.#scheduled.add(prompt);
    await this.#calls.settle(resultOf(input));

    const { agentId, status, task_id, worktreePath } = Object(input.tool_response);
    const tool = input.tool_name;
    if (tool === 'Agent' && status === 'async_launched') this.#children.runsInBackground(agentId);
    if (tool === 'Agent' && status === 'completed') await this.#children.end(agentId);
    if (tool === 'TaskStop' && task_id) await this.#children.end(task_id);
    if (tool === 'EnterWorktree' && worktreePath) {
      await this.#session.send({ event: 'workspace', path: worktreePath });
    }
  }

  #passOnNotes({ hook_event_name, agent_id }: HookInput): SyncHookJSONOutput {
    if (agent_id || !this.#notes.size) return {};
    if (hook_event_name !== 'PostToolUse' && hook_event_name !== 'UserPromptSubmit') return {};
    const additionalContext = signed([...this.#notes].join('\n'));
    this.#notes.clear();
    return { hookSpecificOutput: { hookEventName: hook_event_name, additionalContext } };
  }

  async #setUp(): Promise<void> {
    if (this.#isSetUp) return;
    await checkSession(this.#session, this.#agent);
    for (const path of this.#options.additionalDirectories ?? []) {
      await this.#session.send({ event: 'workspace', path });
    }
    this.#isSetUp = true;
  }

  #raise(error: unknown): void {
    (this.#settings.onError ?? console.error)(error);
  }
}

function textOf({ result, reason }: Decision): string {
  return result ?? notRun(reason);
}
