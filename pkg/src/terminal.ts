import type { Prompt, Typed } from './generated/protocol.js';
import { type Input, LineReader } from './lines.js';
import { request } from './module.js';
import type { Approver, Resolution } from './session/types.js';

/** Where to prompt. The defaults are standard input and output. */
export interface Streams {
  input?: Input;
  output?: { write(text: string): unknown };
}

const NO_TERMINAL = { approve: false, no_approver: true };
const NO_ANSWER = { approve: false, reason: 'Nobody answered.' };

/**
 * Asks a person at the terminal, who can approve once or for the session, edit the arguments, or
 * refuse with a reason. Asks that come together wait their turn. With no terminal it denies at once.
 *
 * `by` and `role` say who is at this terminal.
 *
 * Given an `input`, it prompts there, whether or not that is a terminal.
 */
export function terminalApprover(
  options: Streams & Pick<Resolution, 'by' | 'role'> = {},
): Approver {
  const { by, role } = options;
  return async ({ call, ask }, { signal }) => {
    if (!options.input && !globalThis.process?.stdin?.isTTY) return NO_TERMINAL;
    const tool = call.server ? `${call.server}/${call.tool}` : call.tool;
    const question = { tool, args: call.args ?? {}, risk: ask.risk ?? 'high', ask };
    return { by, role, ...(await prompt(options, question, signal)) };
  };
}

/** Shows a question and reads its answer. The core words the one and interprets the other. */
export async function prompt(
  { input = globalThis.process?.stdin, output = globalThis.process?.stdout }: Streams,
  question: Prompt,
  signal?: AbortSignal,
): Promise<Resolution> {
  if (!input || !output) return NO_TERMINAL;
  let text = request<string>({ prompt: question });
  const reader = LineReader.of(input);
  return reader.prompts.add(async () => {
    while (!signal?.aborted) {
      output.write(text);
      const line = await reader.next(signal);
      if (line === undefined) {
        output.write(signal?.aborted ? '\nThe request has expired.\n' : '\n');
        break;
      }
      if (!question.ask) return { approve: request<boolean>({ confirms: { line } }) };
      const can_remember = Boolean(question.ask.remember?.length);
      const typed = request<Typed>({ typed: { line, can_remember } });
      if (typed.resolve) return typed.resolve;
      text = typed.again ?? text;
    }
    return NO_ANSWER;
  });
}
