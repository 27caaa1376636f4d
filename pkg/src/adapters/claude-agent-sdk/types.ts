// What the SDK's types tell of Claude Code's tools.

import type * as tools from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { ToolOptions } from '../options.js';
import type { ToolOptionsFor } from '../typed.js';
import type { ClaudeOptions } from './conversation.js';

/** The SDK names each input's type, but does not say which tool has it. */
export interface ClaudeInputs {
  Agent: tools.AgentInput;
  Bash: Omit<tools.BashInput, 'description'>;
  Edit: tools.FileEditInput;
  Glob: tools.GlobInput;
  Grep: tools.GrepInput;
  NotebookEdit: tools.NotebookEditInput;
  Read: tools.FileReadInput;
  WebFetch: tools.WebFetchInput;
  WebSearch: tools.WebSearchInput;
  Write: tools.FileWriteInput;
}

/** The last argument of `gate`, with options for the tools that have these `Names`. */
export interface OptionsFor<Names extends string> extends Omit<ClaudeOptions, 'tools'> {
  tools?: ClaudeToolOptions<Names>;
}

/** A name is held to the rule of `checkToolNames`. */
export type ClaudeToolOptions<Names extends string> = {
  [Name in Names]?: Name extends Capitalize<Name> | `${string}/${string}`
    ? ToolOptionsFor<ClaudeInputs, Name>
    : string extends Name
      ? ToolOptions
      : 'Write an MCP tool as server/tool.';
};
