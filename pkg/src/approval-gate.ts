import type { Approval, Code, Decision, Risk } from './generated/protocol.js';
import { request } from './module.js';
import { prompt, type Streams } from './terminal.js';

export type ApprovalGateOptions = Partial<Omit<Approval, 'timeout'>> & Streams;

/** What an approval gate said. */
export interface GateDecision {
  tool: string;
  approved: boolean;
  /** The step that decided: `auto_approve`, `tool_override`, `approved`, `refused` or `below_threshold`. */
  code: Code;
}

/** The approval gate alone, with no policy or session: yes or no, prompting where it must. */
export class ApprovalGate {
  readonly #settings: Partial<Approval>;
  readonly #streams: Streams;
  #last?: GateDecision;

  constructor({ input, output, ...settings }: ApprovalGateOptions = {}) {
    this.#settings = settings;
    this.#streams = { input, output };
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
      const { approve } = await prompt(this.#streams, { tool, args, risk });
      this.#last = { tool, approved: approve, code: approve ? 'approved' : 'refused' };
    } else {
      this.#last = { tool, approved: decision === 'allow', code };
    }
    return this.#last.approved;
  }

  #decide(tool: string, risk: Risk, requires_approval: boolean): Decision {
    // The core has a default for each setting that is left out.
    const settings = this.#settings as Approval;
    return request({ gate: { settings, tool, risk, requires_approval } });
  }
}
