// Turns what was typed into a call, and has the engine explain it.

import type { FullExplanation, Policy } from 'toolgate/slim';
import type { Sample } from '../examples';
import { PLACE } from '../state/policy';
import { messageOf } from '../text';

interface Call {
  server?: string;
  tool: string;
  /** The JSON text of an object. It stays text, since parsing would round a large integer. */
  args: string;
}

export interface Attempt extends FullExplanation {
  call: Call;
  /** The command line that the effects' spans point into. */
  line?: string;
}

/** A command line as a call of the policy's shell tool, whose argument is a dotted path. */
export function shellCall({ shell }: Policy, command: string) {
  const { tool, server, argument } = shell ?? { tool: 'bash', argument: 'command' };
  const [key = '', ...inner] = argument.split('.');
  const value = inner.reduceRight<unknown>((held, name) => ({ [name]: held }), command);
  return { ...(server && { server }), tool, args: { [key]: value } };
}

/** Judges a call as the first of a new session. */
export function attempt(policy: Policy, typed: Sample): Attempt | { problem: string } {
  const session = policy.session(PLACE);
  try {
    const call = 'command' in typed ? commandCall(policy, typed.command) : toolCall(typed);
    const explanation = session.explainJson(`{"event":"call","id":"1",${fieldsOf(call)}}`);
    return { ...explanation, call, line: 'command' in typed ? typed.command : lineOf(call) };
  } catch (error) {
    return { problem: messageOf(error) };
  } finally {
    session.close();
  }
}

/** A call as JSON text without the braces. An event and a test have these fields in common. */
export function fieldsOf({ server, tool, args }: Call): string {
  return `${JSON.stringify({ server, tool }).slice(1, -1)},"args":${args}`;
}

/** Of several strings, nothing says which one the spans are in. */
function lineOf({ args }: Call): string | undefined {
  const values = Object.values(JSON.parse(args));
  const [line, ...others] = values.filter((value) => typeof value === 'string');
  return others.length ? undefined : line;
}

function commandCall(policy: Policy, command: string): Call {
  const call = shellCall(policy, command);
  return { ...call, args: JSON.stringify(call.args) };
}

function toolCall(typed: { tool: string; args: string }): Call {
  const args = typed.args.trim() || '{}';
  let parsed: unknown;
  try {
    parsed = JSON.parse(args);
  } catch (error) {
    throw new Error(`The arguments are not JSON: ${messageOf(error)}.`);
  }
  if (!parsed || typeof parsed !== 'object' || Array.isArray(parsed)) {
    throw new Error('The arguments must be a JSON object, such as `{ "path": "notes.txt" }`.');
  }
  const name = typed.tool.trim();
  const slash = name.indexOf('/');
  const server = slash > 0 ? name.slice(0, slash) : undefined;
  return { server, tool: name.slice(slash + 1), args };
}
