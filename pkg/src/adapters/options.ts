// What the host says about its tools, by their names.

import { fault } from '../errors.js';
import { request } from '../module.js';
import type { CallOptions, ToolCall } from '../session/types.js';
import { type Args, type ModelCall, ownFacts } from './call.js';

/** What the host knows about one tool. */
export interface ToolOptions extends Omit<CallOptions<Args>, 'agent'> {
  /** For a tool that reports failure in its output. A failed call sets no `unless_after` mark. */
  failed?: (output: unknown) => boolean;
}

export interface GateOptions {
  /**
   * By the tool's name.
   *
   * A name that is a slip away from a tool's, such as `refnud`, `Refund` or `shop/refund` for `refund`, is an
   * error. If `refunds` really is another agent's tool, add `refund: {}` to say so.
   */
  tools?: Record<string, ToolOptions>;
}

/** For each `options.tools`, those of its names that some agent was seen to have as a tool. */
const confirmed = new WeakMap<object, Set<string>>();

/**
 * A name that is no tool of this agent may be another agent's, or one that arrives later. So it is
 * taken for a misspelling only if it is a slip away from a tool that has no options of its own.
 */
export class OptionsByTool {
  readonly #options: Map<string, ToolOptions>;
  readonly #confirmed: Set<string>;

  constructor(tools: Record<string, ToolOptions> = {}) {
    this.#options = new Map(Object.entries(tools));
    this.#confirmed = confirmed.get(tools) ?? new Set();
    confirmed.set(tools, this.#confirmed);
  }

  of(tool: string): ToolOptions {
    return this.#options.get(tool) ?? {};
  }

  /** Notes that these tools exist. */
  meet(tools: string[]): void {
    for (const tool of tools) {
      if (this.#options.has(tool)) this.#confirmed.add(tool);
    }
  }

  /** @throws {ToolgateError} if the options that were meant for one of these tools would miss it. */
  checkAgainst(tools: string[]): void {
    this.meet(tools);
    const without = tools.filter((tool) => !this.#options.has(tool));
    if (!without.length) return;
    for (const name of this.#options.keys()) {
      if (this.#confirmed.has(name)) continue;
      const meant = request<string | null>({ adapter: { misspelt: { name, tools: without } } });
      if (meant === null) continue;
      const message =
        `\`options.tools\` names \`${name}\`, and there is no such tool. Did you mean \`${meant}\`? ` +
        `If \`${name}\` is a tool that comes later or that another agent has, add \`${meant}: {}\`.`;
      throw fault('bad_argument', message);
    }
  }

  /** A call with all that the host knows about it. */
  describe(made: ModelCall): ToolCall<Args> & { id: string } {
    const { id, tool, args } = made;
    this.checkAgainst([tool]);
    const { failed: _, facts, ...options } = this.of(tool);
    const requires_approval = made.requires_approval || options.requires_approval || undefined;
    return { ...options, id, tool, args, requires_approval, facts: joined(facts, ownFacts(made)) };
  }
}

function joined(facts: ToolOptions['facts'], own: Args): ToolOptions['facts'] {
  if (!Object.keys(own).length) return facts;
  if (typeof facts !== 'function') return { ...facts, ...own };
  return async (args) => ({ ...(await facts(args)), ...own });
}
