import { Compiled } from './compiled.js';
import { fault, ToolgateError } from './errors.js';
import type {
  Context,
  CounterStatus,
  Diagnostic,
  GuardQuery,
  GuardResult,
  Profile,
  ShellTool,
  TestReport,
} from './generated/protocol.js';
import { request } from './module.js';
import { Session } from './session/local.js';
import { StoredSession } from './session/stored.js';
import type { HostOptions, LogOptions, SessionOptions } from './session/types.js';
import {
  type FileLayer,
  type Layer,
  type LoadOptions,
  type PolicyInput,
  sourceOf,
  type TypedLayer,
  type TypedPolicyInput,
  withFiles,
} from './source.js';
import type { Store } from './store/store.js';

/**
 * Compiles one profile, or several as layers. It reads no files.
 *
 * @throws {ToolgateError} with the `line`, `column` and `hint` of the first fault.
 */
export function loadPolicy(input: TypedPolicyInput | TypedLayer[], options?: LoadOptions): Policy {
  return new Policy(new Compiled(sourceOf(input as PolicyInput | Layer[], options)));
}

/** Loads files and those that they extend. In its sessions, a write to any of them asks. */
export function loadPolicyFile(path: FileLayer | FileLayer[]): Policy {
  return withFiles(path, (source, files) => new Policy(new Compiled(source, files)));
}

/** Finds a policy's errors and warnings. */
export function checkPolicy(input: PolicyInput | Layer[], options?: LoadOptions): Diagnostic[] {
  return orDiagnostics(() => request({ check: sourceOf(input, options) }));
}

/** Finds the errors and warnings in files and those that they extend. */
export function checkPolicyFile(path: FileLayer | FileLayer[]): Diagnostic[] {
  return orDiagnostics(() => withFiles(path, (source) => request({ check: source })));
}

/** A file that is extended and cannot be had is a fault at a place, like any other. */
function orDiagnostics(check: () => Diagnostic[]): Diagnostic[] {
  try {
    return check();
  } catch (error) {
    if (error instanceof ToolgateError && error.diagnostics.length) return [...error.diagnostics];
    throw error;
  }
}

/** The JSON Schema of a profile, for editors. */
export function policySchema(): Record<string, unknown> {
  return JSON.parse(request({ schema: {} }));
}

/** The text of each built-in profile, and of each set that `use` can name. */
export function shippedPolicies(): Record<string, string> {
  return request({ shipped: {} });
}

/** What sessions run under. Load it once and share it. */
export class Policy {
  /** Its settings, with everything that it extends and layers worked in. */
  readonly profile: Profile;
  /** The tool that it describes as taking a command line, if there is one. */
  readonly shell?: ShellTool;
  #compiled?: Compiled;

  /** @internal */
  constructor(compiled: Compiled) {
    this.#compiled = compiled;
    this.profile = compiled.profile;
    this.shell = compiled.shell;
  }

  /** @internal */
  get compiled(): Compiled {
    if (!this.#compiled) throw fault('unknown_handle', 'This policy is closed.');
    return this.#compiled;
  }

  /** Begins a session in this process. */
  session(options?: SessionOptions & LogOptions): Session {
    return Session.begin(this.compiled, options);
  }

  /** Carries on from a snapshot, which any host may have taken. */
  restore(snapshot: string, options?: HostOptions & LogOptions): Session {
    return Session.restore(this.compiled, snapshot, options);
  }

  /** Begins a session in a store, or resumes the one that has this `id`. */
  async storedSession(store: Store, options?: SessionOptions): Promise<StoredSession> {
    return StoredSession.begin(this.compiled, store, options);
  }

  /**
   * Takes up a session that is in a store already, as an approver does. If it last ran under another
   * policy, its `warning` says so, and is printed. `fleet.resume` needs no policy, and is always right.
   *
   * @throws {ToolgateError} `store` if there is no such session.
   */
  async resume(store: Store, id: string, options?: HostOptions): Promise<StoredSession> {
    return StoredSession.resume(this.compiled, store, id, options);
  }

  /**
   * How the shared limits and budgets stand for a session with these `vars` and `labels`, with no need for
   * there to be one. Those whose variable is not given are left out.
   */
  async usage(store: Store, context: Pick<Context, 'vars' | 'labels'>): Promise<CounterStatus[]> {
    return StoredSession.usageFor(this.compiled, store, context);
  }

  /** Asks the guards alone, with no session. */
  checkGuard(query: GuardQuery): GuardResult {
    return request({ guard: { policy: this.compiled.id, query } });
  }

  /** Those of these tools that are always denied, and so need not be offered to a model. */
  hidden(tools: string[], server?: string): string[] {
    const policy = this.compiled.id;
    const flags = request<boolean[]>({ hidden: { policy, server: server ?? null, tools } });
    return tools.filter((_, index) => flags[index]);
  }

  /** Runs the policy's own `tests`. */
  test(): TestReport[] {
    return request({ test: { policy: this.compiled.id } });
  }

  /** Frees the policy now, rather than when it is collected. Its sessions go on. */
  close(): void {
    this.#compiled?.release();
    this.#compiled = undefined;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
