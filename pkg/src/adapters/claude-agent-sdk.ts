// toolgate/claude-agent-sdk: the gate for the Claude Agent SDK's `query`.

import type {
  HookCallback,
  HookCallbackMatcher,
  HookEvent,
  Options,
  Query,
  SDKUserMessage,
} from '@anthropic-ai/claude-agent-sdk';
import * as sdk from '@anthropic-ai/claude-agent-sdk';
import { type ClaudeOptions, Conversation } from './claude-agent-sdk/conversation.js';
import { overheard } from './claude-agent-sdk/overheard.js';
import { checkToolNames } from './claude-agent-sdk/setup.js';
import type { OptionsFor } from './claude-agent-sdk/types.js';
import type { Scope } from './subagent.js';
import { requireVersion } from './version.js';

export type { Args } from './call.js';
export type { ClaudeInputs, ClaudeToolOptions } from './claude-agent-sdk/types.js';
export type { GateOptions, ToolOptions } from './options.js';
export { type CallStatus, callStatus } from './status.js';
export { type Scope, type Subagent, type SubagentOptions, stopOf, subagent } from './subagent.js';
export type { ArgsOf, FactsLookUp, ToolOptionsFor } from './typed.js';
export type { ClaudeOptions, OptionsFor };

/** A version that lacks one of the gate's hooks would run calls unjudged. */
const SUPPORTED = { name: '@anthropic-ai/claude-agent-sdk', since: '0.3.358' };

/** The hooks that decide a call. */
const DECIDING: HookEvent[] = ['PreToolUse', 'PreSkillShellCommand'];
/** The hooks that tell what has happened. */
const REPORTING: HookEvent[] = [
  'UserPromptSubmit',
  'PostToolUse',
  'PostToolUseFailure',
  'PostToolBatch',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'DirectoryAdded',
];
/** An approver is waited for inside a hook, and the policy's `approval.timeout` is what should end that. */
const SECONDS_TO_DECIDE = 24 * 60 * 60;

/**
 * The options of a `query`, behind the gate. The policy needs `use: [claude-code]`. No hook is
 * shown the model's usage, so only `gatedQuery` charges that.
 *
 * ```ts
 * query({ prompt, options: gate(session, { cwd, canUseTool }) });
 * ```
 *
 * The gate's hooks come after your own. An ask waits for the session's `approver` for up to a day, and a
 * call that it approves skips Claude Code's own check. With no approver, `canUseTool` is called, even for a
 * tool in `allowedTools`, with the reason as `decisionReason`.
 *
 * @throws {ToolgateError} `bad_argument` for a name in `tools` that no tool can have, or a version of the SDK that is too old.
 */
export function gate<Names extends string = string>(
  scope: Scope,
  options: Options = {},
  settings: OptionsFor<Names> = {},
): Options {
  return withHooks(begin(scope, options, settings as ClaudeOptions), options);
}

/** What the SDK's `query` takes. */
export interface QueryParameters {
  prompt: string | AsyncIterable<SDKUserMessage>;
  options?: Options;
}

/**
 * Starts a `query` behind the gate, and charges the model's usage to the session.
 *
 * ```ts
 * for await (const message of gatedQuery(session, { prompt, options: { cwd, canUseTool } })) show(message);
 * ```
 *
 * A reply's input is charged as it arrives. Its output, and Claude Code's own calls such as a compaction,
 * are charged at the `result` that ends the turn. A spent budget blocks the next call, and not the next
 * prompt.
 *
 * Sub-agents' usage goes to the gated agent. In the first turn of a resumed conversation, their output and
 * Claude Code's own calls are not charged, since the SDK's totals mix them with the past.
 *
 * @throws {ToolgateError} as `gate` does.
 */
export function gatedQuery<Names extends string = string>(
  scope: Scope,
  { prompt, options = {} }: QueryParameters,
  settings: OptionsFor<Names> = {},
): Query {
  const conversation = begin(scope, options, settings as ClaudeOptions);
  const query = sdk.query({ prompt, options: withHooks(conversation, options) });
  return overheard(query, (message) => conversation.charge(message));
}

function begin(scope: Scope, options: Options, settings: ClaudeOptions): Conversation {
  const hasHooks = [...DECIDING, ...REPORTING].every((event) => sdk.HOOK_EVENTS?.includes(event));
  requireVersion(SUPPORTED, hasHooks);
  checkToolNames(Object.keys(settings.tools ?? {}));
  return new Conversation(scope, options, settings);
}

function withHooks(conversation: Conversation, options: Options): Options {
  const ours: HookCallback = (input, _id, { signal }) => conversation.hear(input, signal);

  const hooks = { ...options.hooks };
  hooks.PreToolUse = hooks.PreToolUse?.map((matcher) => conversation.ownHooks.watch(matcher));
  const add = (event: HookEvent, matcher: HookCallbackMatcher) => {
    hooks[event] = [...(hooks[event] ?? []), matcher];
  };
  for (const event of DECIDING) {
    add(event, { hooks: [ours], timeout: SECONDS_TO_DECIDE, onFailure: 'block' });
  }
  for (const event of REPORTING) add(event, { hooks: [ours] });

  const { canUseTool } = options;
  return { ...options, hooks, canUseTool: canUseTool && conversation.prompting(canUseTool) };
}
