// What the AI SDK's types tell of the settings and the tools that `gate` is given.

import type { generateText, InferToolInput, streamText, Tool, ToolLoopAgentSettings } from 'ai';
import type { OptionsByName } from '../typed.js';

/** Each key that `generateText`, `streamText` or a `ToolLoopAgent` takes. */
export type SettingName =
  | keyof Parameters<typeof generateText>[0]
  | keyof Parameters<typeof streamText>[0]
  | keyof ToolLoopAgentSettings;

/** `Given` without its unknown keys, so that TypeScript reports those in an object literal. */
export type KnownSettings<Given> = [Exclude<keyof Given, SettingName>] extends [never]
  ? Given
  : NoInfer<Pick<Given, keyof Given & SettingName>>;

/** The options of `gate` for these tools, and for no others. */
export interface OptionsFor<Tools> {
  /** By the tool's name. */
  tools?: OptionsByName<{ [Name in keyof Tools]: InputOf<Tools[Name]> }>;
}

export type ToolsOf<Given> = Given extends { tools?: infer Tools } ? NonNullable<Tools> : unknown;

export type InputOf<Given> = Given extends Tool ? InferToolInput<Given> : unknown;
