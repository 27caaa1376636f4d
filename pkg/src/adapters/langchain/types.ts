// What LangChain's types tell of an agent's tools.

import type { DynamicStructuredTool } from 'langchain';
import type { GateOptions } from '../options.js';
import type { OptionsByName } from '../typed.js';

/** The options of `gate` for these tools. Unless each has a name in its type, any name is taken. */
export type OptionsFor<Tools extends readonly unknown[]> =
  string extends NameOf<Tools[number]> ? GateOptions : { tools?: OptionsByName<InputsOf<Tools>> };

export type NameOf<Tool> = Tool extends { name: infer Name extends string } ? Name : string;

/** The gate sees arguments as the model wrote them, which is their schema's input. */
export type InputsOf<Tools extends readonly unknown[]> = {
  [Tool in Tools[number] as NameOf<Tool>]: Tool extends DynamicStructuredTool<
    infer _Schema,
    infer _Parsed,
    infer Input,
    infer _Output,
    infer _Event,
    infer _Name
  >
    ? Input
    : unknown;
};
