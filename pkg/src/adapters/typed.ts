// `options.tools` for a framework whose types tell the tools' names and arguments.

import type { Args } from './call.js';
import type { ToolOptions } from './options.js';
import type { Meant } from './spelling-types.js';

/** The options of the tool `Name`, given each tool's input. A call may have more arguments than those. */
export type ToolOptionsFor<Inputs, Name> = ToolOptions<
  Args & (Name extends keyof Inputs ? ArgsOf<Inputs[Name]> : unknown)
>;

/** The type of what `argsOf` makes. */
type ArgsOf<Input> = unknown extends Input
  ? unknown
  : [Input] extends [never]
    ? unknown
    : Input extends readonly unknown[] | string | number | boolean
      ? { input: Input }
      : Input;

/**
 * Options that have these `Names`. As at run time, a name that is not `Known` is wrong only if it is
 * a slip away from a tool that has no options, since it may be another agent's.
 */
export type OptionsByName<Inputs, Names extends string, Known> = {
  [Name in Names]?: [Meant<Exclude<Name, Known>, Exclude<Known, Names>>] extends [never]
    ? ToolOptionsFor<Inputs, Name>
    : `Did you mean ${Meant<Name, Exclude<Known, Names>>}?`;
};
