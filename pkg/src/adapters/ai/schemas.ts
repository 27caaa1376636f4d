// What the AI SDK does with a tool's schemas, for values that do not come through the SDK.

import type { FlexibleSchema, ToolSet } from 'ai';
import * as sdk from 'ai';
import { fault, messageOf } from '../../errors.js';
import { type Args, argsOf, canonical } from '../call.js';

type Tool = ToolSet[string];

/**
 * An approver is shown arguments as the schema made them, and edits those. A schema that turns euros
 * into cents would multiply an edit again, so one that does not leave its own output alone takes none.
 */
export async function parseEdited(tool: Tool, edit: Args): Promise<Args> {
  const parsed = await parseInput(tool, edit);
  const again = await parseInput(tool, JSON.parse(canonical(parsed))).catch(() => undefined);
  if (again && canonical(again) === canonical(parsed)) return parsed;
  throw new Error(
    'Its schema transforms its input, so an edit could mean the value before or after that. ' +
      'Refuse the call, and have the model make another.',
  );
}

/** Whether the tool's schema takes this JSON text. */
export async function fits(tool: Tool, input: string): Promise<boolean> {
  try {
    await parse(tool.inputSchema, JSON.parse(input));
    return true;
  } catch {
    return false;
  }
}

async function parseInput(tool: Tool, input: Args): Promise<Args> {
  return argsOf(await parse(tool.inputSchema, input));
}

/** @throws {ToolgateError} for a context that the tool's `contextSchema` does not take. */
export async function parseContext(name: string, tool: Tool, context: unknown): Promise<unknown> {
  if (!tool.contextSchema) return context;
  try {
    return await parse(tool.contextSchema, context);
  } catch (error) {
    const message = `\`toolsContext.${name}\` does not fit the tool's \`contextSchema\`. ${messageOf(error)}`;
    throw fault('bad_argument', message, error);
  }
}

/**
 * A session keeps parsed arguments as JSON, in which a Date has become text. The schema brings it
 * back, unless parsing a second time would change what was judged.
 */
export async function revived(tool: Tool, args: Args): Promise<Args> {
  try {
    const parsed = await parseInput(tool, structuredClone(args));
    return canonical(parsed) === canonical(args) ? parsed : args;
  } catch {
    return args;
  }
}

async function parse(schema: FlexibleSchema<unknown>, value: unknown): Promise<unknown> {
  const result = await sdk.asSchema(schema).validate?.(value);
  if (!result) return value;
  if (!result.success) throw result.error;
  return result.value;
}
