// The SDK's kinds of local tool, each in the gate's terms: arguments in, a result out.

import type {
  Agent,
  ApplyPatchOperation,
  ApplyPatchResult,
  ApplyPatchTool,
  FunctionTool,
  RunContext,
  Shell,
  ShellAction,
  ShellResult,
} from '@openai/agents';
import { NothingDoneError } from '../../errors.js';
import type { Args } from '../call.js';
import type { Reading } from '../gate.js';
import { checkFunctionEdit } from './edits.js';

export interface Action<Result> {
  perform(args: Args, context: RunContext): Promise<Result>;
  /** Throws for an approver's edit that the tool would not take from the model. */
  check(edit: Args, context: RunContext, agent: Agent): void | Promise<void>;
  read(result: Result): Reading;
  /** The result of a call that did not run. */
  refusal(text: string): Result;
}

/** How the SDK words an error that a tool threw, by the time that the gate can see it. */
export const SDK_ERROR = 'An error occurred while running the tool.';

/**
 * The `errorFunction` for a tool that may throw a `NothingDoneError`. The SDK's own hides every error
 * from the gate. This one lets that error through, and words any other as the SDK does.
 *
 * An `errorFunction` of your own has to rethrow a `NothingDoneError`.
 */
export function errorFunction(_context: unknown, error: unknown): string {
  if (error instanceof NothingDoneError) throw error;
  return `${SDK_ERROR} Please try again.`;
}

export function functionAction(tool: FunctionTool, details?: Details): Action<unknown> {
  return {
    perform(args, context) {
      // The tool's time may have run out while an approver thought it over.
      details?.signal?.throwIfAborted();
      return tool.invoke(context, JSON.stringify(args), details);
    },
    check(edit, context, agent) {
      const toolCall = {
        type: 'function_call',
        callId: '',
        name: tool.name,
        ...details?.toolCall,
      } as const;
      return checkFunctionEdit(
        tool,
        { ...toolCall, arguments: JSON.stringify(edit) },
        context,
        agent,
      );
    },
    read: (output) => ({
      output,
      failed: typeof output === 'string' && output.startsWith(SDK_ERROR),
    }),
    refusal: (text) => text,
  };
}

type Details = Parameters<FunctionTool['invoke']>[2];

/** Several commands become one line that gives each its own shell, so no quote can span two. */
export function shellArgs({ commands, ...limits }: ShellAction): Args {
  const apart = (command: string) => `bash -c '${command.replaceAll("'", `'\\''`)}'`;
  const command = commands.length === 1 ? commands[0] : commands.map(apart).join('\n');
  return { ...limits, command };
}

/** `given` is run as it is, unless an approver has edited its command. */
export function shellAction(shell: Shell, given?: ShellAction): Action<ShellResult> {
  return {
    perform({ command, ...limits }) {
      const isSame = given && command === shellArgs(given).command;
      return shell.run({ ...limits, commands: isSame ? given.commands : [String(command)] });
    },
    check({ command }) {
      if (typeof command !== 'string') throw new Error('`command` has to be text.');
    },
    read: ({ output }) => ({
      output,
      failed: output.some(({ outcome }) => outcome.type !== 'exit' || outcome.exitCode !== 0),
    }),
    refusal: (stderr) => ({
      output: [{ stdout: '', stderr, outcome: { type: 'exit', exitCode: null } }],
    }),
  };
}

/** A move has both its places in `path`, so that a policy's `writes: path` misses neither. */
export function patchArgs(operation: ApplyPatchOperation): Args {
  const { moveTo, ...args } = { moveTo: undefined, ...operation };
  return moveTo ? { ...args, path: [args.path, moveTo] } : args;
}

export function patchAction({ editor }: ApplyPatchTool): Action<ApplyPatchResult | undefined> {
  return {
    async perform(args, runContext) {
      const [path, moveTo] = [args.path].flat();
      const operation = { ...args, path, ...(moveTo ? { moveTo } : {}) } as ApplyPatchOperation;
      const method = EDITS[operation.type];
      return (await editor[method](operation as never, { runContext })) ?? undefined;
    },
    check({ type, path, diff }) {
      if (!Object.hasOwn(EDITS, String(type))) {
        throw new Error(`\`type\` has to be one of ${Object.keys(EDITS).join(', ')}.`);
      }
      const places = [path].flat();
      if (![1, 2].includes(places.length) || places.some((place) => typeof place !== 'string')) {
        throw new Error('`path` has to be a path, or the two paths of a move.');
      }
      if (type !== 'delete_file' && typeof diff !== 'string')
        throw new Error('`diff` has to be text.');
    },
    read: (result) => ({ output: result?.output, failed: result?.status === 'failed' }),
    refusal: (output) => ({ status: 'failed', output }),
  };
}

const EDITS = {
  create_file: 'createFile',
  update_file: 'updateFile',
  delete_file: 'deleteFile',
} as const;
