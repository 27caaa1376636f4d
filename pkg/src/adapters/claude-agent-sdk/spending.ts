// What a query's messages say that it has spent. A reply is charged as it arrives, when its input is
// known and most of its output is not. Each result has the running totals, and the rest is charged then.

import type {
  SDKAssistantMessage,
  SDKMessage,
  SDKResultMessage,
} from '@anthropic-ai/claude-agent-sdk';
import type { Response } from '../../generated/protocol.js';

/** Anthropic's counts, of which none is a part of another. */
const KINDS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;
type Tokens = Record<(typeof KINDS)[number], number>;
type ApiUsage = SDKAssistantMessage['message']['usage'] | SDKResultMessage['usage'];

const NONE: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export class Spending {
  /** A reply comes as a message for each of its blocks, all with one id and usage. */
  readonly #seen = new Set<string>();
  /** What was charged since the last result, by the model that the replies named. */
  readonly #early = new Map<string, Tokens>();
  /** What has been accounted for, by the keys of a result's `modelUsage`. */
  readonly #settled = new Map<string, Tokens>();
  #costSoFar = 0;
  /** The totals of a resumed conversation begin with what earlier queries spent. */
  #hasEarlierTotals: boolean;
  /** The main agent's model, and what its replies were charged since the last result. */
  #main: { model?: string; early: Tokens } = { early: NONE };

  constructor(isResumed: boolean) {
    this.#hasEarlierTotals = isResumed;
  }

  /** What is to be charged for this message. */
  read(message: SDKMessage): Response[] {
    if (message.type === 'assistant') return this.#reply(message);
    if (message.type !== 'result') return [];
    const rest = this.#rest(message);
    const mainRest = charge(this.#main.model, less(tokensOf(message.usage), this.#main.early));
    const hadEarlierTotals = this.#hasEarlierTotals;
    this.#hasEarlierTotals = false;
    this.#main.early = NONE;
    return hadEarlierTotals ? mainRest : rest;
  }

  #reply({ message: { id, model, usage }, parent_tool_use_id }: SDKAssistantMessage): Response[] {
    const tokens = tokensOf(usage);
    // Claude Code words its own errors as replies that used nothing.
    if (this.#seen.has(id) || !sizeOf(tokens)) return [];
    this.#seen.add(id);
    this.#early.set(model, sum(this.#early.get(model), tokens));
    if (!parent_tool_use_id) this.#main = { model, early: sum(this.#main.early, tokens) };
    return charge(model, tokens);
  }

  #rest({ modelUsage, total_cost_usd }: SDKResultMessage): Response[] {
    // A result of a crash has no totals, and `/clear` starts them again.
    if (!Object.keys(modelUsage).length) return [];
    if (total_cost_usd < this.#costSoFar) this.#settled.clear();
    this.#costSoFar = total_cost_usd;

    const accounts = Object.entries(modelUsage).map(([key, used]) => {
      const total = {
        input: used.inputTokens,
        output: used.outputTokens,
        cacheRead: used.cacheReadInputTokens,
        cacheWrite: used.cacheCreationInputTokens,
      };
      return {
        key,
        model: used.canonicalModel ?? key,
        total,
        paid: this.#settled.get(key) ?? NONE,
      };
    });
    // Totals go by the name that was asked for, and replies by the provider's, which may differ.
    for (const [model, tokens] of this.#early) {
      accounts.sort((a, b) => sizeOf(less(b.total, b.paid)) - sizeOf(less(a.total, a.paid)));
      const named = accounts.find((it) => it.key === model || model.startsWith(it.model));
      const account = named ?? accounts[0];
      if (account) Object.assign(account, { model, paid: sum(account.paid, tokens) });
    }
    this.#early.clear();

    return accounts.flatMap(({ key, model, total, paid }) => {
      const due = less(total, paid);
      this.#settled.set(key, sum(paid, due));
      return charge(model, due);
    });
  }
}

function tokensOf(usage: ApiUsage): Tokens {
  return {
    input: usage.input_tokens ?? 0,
    output: usage.output_tokens ?? 0,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
  };
}

function charge(model: string | undefined, tokens: Tokens): Response[] {
  if (!sizeOf(tokens)) return [];
  const { input, output, cacheRead, cacheWrite } = tokens;
  const usage = {
    input_tokens: input + cacheRead + cacheWrite,
    output_tokens: output,
    cached_tokens: cacheRead,
    cache_write_tokens: cacheWrite || undefined,
  };
  return [{ model, usage }];
}

function sizeOf(tokens: Tokens): number {
  return KINDS.reduce((size, kind) => size + tokens[kind], 0);
}

function sum(before: Tokens | undefined, more: Tokens): Tokens {
  const total = { ...(before ?? NONE) };
  for (const kind of KINDS) total[kind] += more[kind];
  return total;
}

function less(total: Tokens, paid: Tokens): Tokens {
  const due = { ...total };
  for (const kind of KINDS) due[kind] = Math.max(0, total[kind] - paid[kind]);
  return due;
}
