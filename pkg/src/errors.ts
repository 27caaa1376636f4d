import type {
  Decision,
  Diagnostic,
  ErrorCode,
  ErrorDetail,
  Failure,
} from './generated/protocol.js';

/** A bad policy, event or argument, or a fault of the module or a store. `code` tells which. */
export class ToolgateError extends Error {
  override readonly name = 'ToolgateError';
  readonly code: ErrorCode;
  /** With `bad_policy`: every fault. `file`, `line`, `column` and `hint` are the first one's. */
  readonly diagnostics: readonly Diagnostic[];
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly hint?: string;

  constructor(detail: ErrorDetail, options?: { cause?: unknown }) {
    super(detail.message, options);
    this.code = detail.code;
    this.diagnostics = detail.diagnostics ?? [];
    const first = this.diagnostics.find(({ severity }) => severity === 'error');
    this.file = detail.file ?? first?.location.file;
    this.line = first?.location.line;
    this.column = first?.location.column;
    this.hint = first?.hint;
  }
}

/** A wrapped tool did not run. The message is written for the model. */
export class DeniedError extends Error {
  override readonly name = 'DeniedError';
  /** A `deny`, after which the agent goes on, or a `stop`, which ends it. */
  readonly decision: Decision;

  constructor(decision: Decision) {
    super(decision.result ?? decision.reason);
    this.decision = decision;
  }
}

/**
 * For a tool to throw when it fails before it has done anything. Its call then gives back what it took
 * of limits and budgets. A time-out is no such failure, since the other side may have acted.
 */
export class NothingDoneError extends Error {
  override readonly name = 'NothingDoneError';
}

export function fault(code: ErrorCode, message: string, cause?: unknown): ToolgateError {
  return new ToolgateError({ code, message }, cause === undefined ? undefined : { cause });
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A refused connection to a host with several addresses has a code and no message.
  return error.message || String('code' in error ? error.code : error.name);
}

/** The answer that stands for a thrown `ToolgateError`. Any other error is thrown on. */
export function failure(error: unknown): Failure {
  if (!(error instanceof ToolgateError)) throw error;
  return { error: { code: error.code, message: error.message } };
}

export function orThrow<T extends object>(answer: T | Failure): T {
  if ('error' in answer) throw new ToolgateError(answer.error);
  return answer;
}
