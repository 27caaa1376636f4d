// What the AI SDK's types tell of the settings and the tools that `gate` is given.

import type { generateText, InferToolInput, streamText, Tool, ToolLoopAgentSettings } from 'ai';
import type { OptionsByName } from '../typed.js';

/** Each key that `generateText`, `streamText` or a `ToolLoopAgent` takes. */
export type SettingName =
  | keyof Parameters<typeof generateText>[0]
  | keyof Parameters<typeof streamText>[0]
  | keyof ToolLoopAgentSettings;

/**
 * `Given` without its unknown keys, so that TypeScript reports those in an object literal, as it
 * does with no gate. The second half adds nothing, and is there for `Given` to be inferred from.
 */
export type KnownSettings<Given> = Pick<Given, keyof Given & SettingName> &
  ([Given] extends [never] ? Given : unknown);

/** The options of `gate` for these tools. `Names` are the names that have options, and a slip for one of `Known` is an error. */
export interface OptionsFor<Tools, Names extends string = keyof Tools & string, Known = never> {
  /** By the tool's name. */
  tools?: OptionsByName<Inputs<Tools>, Names, Known>;
}

/** Tools by these names. From a generic set of tools it infers `string`, for which no name is a slip. */
export type Named<Known extends string> = { [Name in Known]?: unknown };

export type ToolsOf<Given> = Given extends { tools?: infer Tools } ? NonNullable<Tools> : unknown;

type Inputs<Tools> = {
  [Name in keyof Tools]: Tools[Name] extends Tool ? InferToolInput<Tools[Name]> : unknown;
};
