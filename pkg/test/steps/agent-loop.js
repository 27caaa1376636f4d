// The agent loop that features/README.md describes: a scripted model on a virtual clock.

import { When } from '@cucumber/cucumber';

const CHILD_SCRIPT = [{ times: 1, input: 1000, seconds: 0, action: 'answer' }];

class Run {
  figures = { turns: 0, calls: 0, children: 0, peak_input: 0, depth: 0, refusals: 0 };
  now = 0;
  #spawns = 0;
  #session;

  constructor(policy) {
    this.#session = policy.session({ clock: () => this.now });
  }

  /** Runs one agent to its end, and gives the answer to its `exit`. */
  async agent(agent, depth, script) {
    this.figures.depth = Math.max(this.figures.depth, depth);
    const replies = script.flatMap((row) =>
      Array.from({ length: row.times }, (_, n) => ({ ...row, n: n + 1 })),
    );
    for (const { input, seconds, action, n } of replies) {
      this.now += seconds * 1000;
      const usage = { input_tokens: Number(input) };
      if (!this.#allows(await this.#session.send({ event: 'turn', agent, ...usage }))) break;
      this.figures.turns++;
      this.figures.peak_input = Math.max(this.figures.peak_input, usage.input_tokens);
      await this.#session.send({ event: 'response', agent, usage });

      const [verb, ...words] = action.replace('{n}', n).split(' ');
      if (verb === 'answer') continue;
      if (verb === 'delegate') await this.#delegate(agent, depth, words[0] ? script : CHILD_SCRIPT);
      else if ((await this.#bash(agent, verb, words.join(' '))) === 'stop') break;
    }
    return this.#session.send({ event: 'exit', agent });
  }

  async #delegate(agent, depth, script) {
    const child = `agent-${++this.#spawns}`;
    if (!this.#allows(await this.#session.send({ event: 'spawn', agent, child }))) return;
    this.figures.children++;
    await this.agent(child, depth + 1, script);
  }

  async #bash(agent, verb, command) {
    const { decision } = await this.#session.run({ agent, tool: 'bash', args: { command } }, () => {
      this.figures.calls++;
      if (verb === 'fail') throw new Error('It failed.');
      return 'ok';
    });
    this.#allows(decision);
    return decision.decision;
  }

  #allows(decision) {
    if (decision.decision === 'allow') return true;
    this.figures.refusals++;
    this.figures.refusal ??= decision;
    return false;
  }
}

When('an agent follows the script:', function (table) {
  return this.act(async () => {
    const run = new Run(this.policy);
    const { stop_reason, totals } = await run.agent('root', 0, table.hashes());
    const outcome = stop_reason ?? 'finished';
    return { ...run.figures, outcome, minutes: run.now / 60_000, tokens: totals.tokens };
  });
});
