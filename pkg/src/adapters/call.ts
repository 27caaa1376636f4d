// A tool call in the terms that the adapters share.

import { fault, messageOf } from '../errors.js';
import { ALIAS_FACT, type Call, CONTEXT_FACT } from '../generated/protocol.js';

export type Args = Record<string, unknown>;

/** A call as a model made it. */
export interface ModelCall {
  id: string;
  tool: string;
  args: Args;
  /** The tool's name with its namespace or MCP server, as `server/name`. Only rules that tighten see it. */
  alias?: string;
  /** The framework's own flag on the tool. */
  requires_approval?: boolean;
  /** What the framework would hand the tool as its context. */
  context?: unknown;
  /** It is its reply's only call, and the framework starts it as soon as it is allowed. */
  startsAtOnce?: boolean;
  /** Gives what the framework would make of these arguments from a model, or throws. */
  parse?(edit: Args): Promise<Args>;
}

/** The facts that an adapter adds to the host's. */
export function ownFacts({ alias, context }: ModelCall): Args {
  return {
    ...(alias && { [ALIAS_FACT]: alias }),
    ...(!isBlank(context) && { [CONTEXT_FACT]: true }),
  };
}

export function ownFactsOf({ facts = {} }: Call): Args {
  const isOwn = ([name]: [string, unknown]) => name === ALIAS_FACT || name === CONTEXT_FACT;
  return Object.fromEntries(Object.entries(facts).filter(isOwn));
}

export function hadContext({ facts }: Call): boolean {
  return facts?.[CONTEXT_FACT] === true;
}

export function aliasOf({ facts }: Call): string | undefined {
  const alias = facts?.[ALIAS_FACT];
  return typeof alias === 'string' ? alias : undefined;
}

/** A tool's input as the gate takes it. One that is no object goes by the name `input`. */
export function argsOf(input: unknown): Args {
  return isObject(input) ? input : { input };
}

/** @throws {ToolgateError} for an approver's edit that the tool would not take. */
export async function parseEdit(
  { tool, parse }: Pick<ModelCall, 'tool' | 'parse'>,
  edit: Args,
): Promise<Args> {
  try {
    if (!isObject(edit)) throw new Error('They have to be an object.');
    return parse ? await parse(edit) : edit;
  } catch (error) {
    const message = `The edited arguments do not fit \`${tool}\`. ${messageOf(error)}`;
    throw fault('bad_argument', message, error);
  }
}

/** JSON that is the same for equal values, whatever the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) => {
    if (!isObject(inner)) return inner;
    return Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

/** Where a run has no context, some frameworks make an empty one. */
function isBlank(context: unknown): boolean {
  if (context === undefined || context === null) return true;
  return Object.getPrototypeOf(context) === Object.prototype && !Reflect.ownKeys(context).length;
}

function isObject(value: unknown): value is Args {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
