// `options.tools` for a framework whose types tell the tools' names and arguments.

import type { Args } from './call.js';
import type { ToolOptions } from './options.js';

/** The options of the tool `Name`, given each tool's input. A call may have more arguments than those. */
export interface ToolOptionsFor<Inputs, Name> extends Omit<ToolOptions, 'facts'> {
  /** For `$facts.` in conditions. A function is asked again after an approval, with any edit. */
  facts?:
    | Args
    | FactsLookUp<Args & (Name extends keyof Inputs ? ArgsOf<Inputs[Name]> : unknown)>['lookUp'];
}

/** As a method, a known tool's function also fits `OtherTools`, as an intersection with that demands. */
export interface FactsLookUp<Input> {
  lookUp(args: Input): Args | PromiseLike<Args>;
}

/** The type of what `argsOf` makes. */
export type ArgsOf<Input> = unknown extends Input
  ? unknown
  : [Input] extends [never]
    ? unknown
    : Input extends readonly unknown[] | string | number | boolean
      ? { input: Input }
      : Input;

/**
 * Options for tools that have these inputs, and for no others. The keys are spelt anew so that,
 * where the tools are generic, a function for `facts` takes its type from `OtherTools` alone.
 */
export type OptionsByName<Inputs> = {
  [Name in keyof Inputs as `${Name & string}`]?: ToolOptionsFor<Inputs, Name>;
};

/** Lets options name further tools, which may be another agent's or arrive later. */
export interface OtherTools {
  tools?: Record<
    string,
    Omit<ToolOptions, 'facts'> & { facts?: Args | FactsLookUp<Args>['lookUp'] }
  >;
}
