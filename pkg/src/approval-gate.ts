import { fault } from './errors.js';
import type { Approval, Code, Decision, Risk } from './generated/protocol.js';
import { request } from './module.js';
import { prompt, type Streams } from './terminal.js';

/** Says whether a call may run. Anything but `true` is a no, and so is an error. */
export type ApprovalCallback = (
  tool: string,
  args: Record<string, unknown>,
  risk: Risk,
) => boolean | PromiseLike<boolean>;

export type ApprovalGateOptions = Partial<Omit<Approval, 'timeout'>> &
  Streams & {
    /** Is asked in place of a prompt on the streams. */
    callback?: ApprovalCallback;
  };

/** What an approval gate said. */
export interface GateDecision {
  tool: string;
  approved: boolean;
  /** The step that decided: `auto_approve`, `tool_override`, `approved`, `refused` or `below_threshold`. */
  code: Code;
}

/** The approval gate alone, with no policy or session: yes or no, asking where it must. */
export class ApprovalGate {
  readonly #settings: Partial<Approval>;
  readonly #streams: Streams;
  readonly #callback?: ApprovalCallback;
  #last?: GateDecision;

  constructor({ input, output, callback, ...settings }: ApprovalGateOptions = {}) {
    if (callback !== undefined && typeof callback !== 'function') {
      throw fault('bad_argument', "An approval gate's `callback` must be a function.");
    }
    if (callback && (input || output)) {
      throw fault('bad_argument', 'An approval gate takes a `callback` or streams, and not both.');
    }
    this.#settings = settings;
    this.#streams = { input, output };
    this.#callback = callback;
    // Bad settings fail here, and not at the first call.
    this.#decide('tool', 'low', false);
  }

  get lastDecision(): GateDecision | undefined {
    return this.#last;
  }

  async approved(
    tool: string,
    args: Record<string, unknown> = {},
    risk: Risk = 'low',
    requiresApproval = false,
  ): Promise<boolean> {
    const { decision, code } = this.#decide(tool, risk, requiresApproval);
    if (decision === 'ask') {
      const approve = await this.#ask(tool, args, risk);
      this.#last = { tool, approved: approve, code: approve ? 'approved' : 'refused' };
    } else {
      this.#last = { tool, approved: decision === 'allow', code };
    }
    return this.#last.approved;
  }

  async #ask(tool: string, args: Record<string, unknown>, risk: Risk): Promise<boolean> {
    const callback = this.#callback;
    if (!callback) return (await prompt(this.#streams, { tool, args, risk })).approve;
    try {
      return (await callback(tool, args, risk)) === true;
    } catch {
      return false;
    }
  }

  #decide(tool: string, risk: Risk, requires_approval: boolean): Decision {
    // The core has a default for each setting that is left out.
    const settings = this.#settings as Approval;
    return request({ gate: { settings, tool, risk, requires_approval } });
  }
}
