// Turns what was typed into a call, and has the engine explain it.

import type { CallToExplain, Explanation, Policy } from 'toolgate/slim';
import type { Sample } from '../examples';
import { PLACE } from '../state/policy';
import { messageOf } from '../text';

export interface Attempt extends Explanation {
  call: CallToExplain;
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
    const call = 'command' in typed ? shellCall(policy, typed.command) : toolCall(typed);
    const explanation = session.explain(call);
    if ('args' in typed) {
      // JSON.parse forgives what the engine refuses, such as a key that is given twice.
      const event = `{"event":"call","id":"1","tool":"any","args":${typed.args.trim() || '{}'}}`;
      const { error } = JSON.parse(session.handleJson(event));
      if (error) return { problem: error.message };
    }
    return { ...explanation, call, line: 'command' in typed ? typed.command : lineOf(call) };
  } catch (error) {
    return { problem: messageOf(error) };
  } finally {
    session.close();
  }
}

/** Of several strings, nothing says which one the spans are in. */
function lineOf({ args = {} }: CallToExplain): string | undefined {
  const [line, ...others] = Object.values(args).filter((value) => typeof value === 'string');
  return others.length ? undefined : line;
}

function toolCall(typed: { tool: string; args: string }): CallToExplain {
  const name = typed.tool.trim();
  const slash = name.indexOf('/');
  let args: unknown;
  try {
    args = JSON.parse(typed.args.trim() || '{}');
  } catch (error) {
    throw new Error(`The arguments are not JSON: ${messageOf(error)}.`);
  }
  if (!args || typeof args !== 'object' || Array.isArray(args)) {
    throw new Error('The arguments must be a JSON object, such as `{ "path": "notes.txt" }`.');
  }
  const server = slash > 0 ? { server: name.slice(0, slash) } : {};
  return { ...server, tool: name.slice(slash + 1), args: args as Record<string, unknown> };
}
