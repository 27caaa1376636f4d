// A small agent host that runs a scripted agent through a real session, and records what happens.
// A run is recomputed whole after each edit or answer, and the page then reveals it step by step.

import type {
  AgentStatus,
  Budget,
  Decision,
  Event,
  Failure,
  Location,
  Policy,
  Resolution,
  Session,
  Status,
} from 'toolgate/slim';
import { PLACE } from '../state/policy';
import { brief, count } from '../text';
import { shellCall } from '../try/attempt';

/** One line of the timeline, and how the session stood after it. */
export interface Step {
  agent: string;
  kind: 'turn' | 'call' | 'spawn' | 'you';
  text: string;
  decision: Decision;
  /** Where the rule that decided is written. */
  location?: Location;
  /** What came of it: the tool's output, the model's words, a reminder. */
  notes: string[];
  status: Status;
  /** The agents that have ended, which `status` no longer lists. */
  ended: AgentStatus[];
  /** The input of the latest turn, in tokens. */
  input: number;
}

export interface Run {
  steps: Step[];
  /** The name under which the last step's ask awaits a reply. */
  awaits?: string;
}

export type Replies = Readonly<Record<string, Resolution>>;

type Call = { tool: string; args: Record<string, unknown> };
type TurnOptions = { agent?: string; cost?: number; says?: string };
type Outcome = { output: string; failed?: boolean };

/** Unwinds a script at a stop, or at an ask that has no reply yet. */
class Halt extends Error {}

const TICK = 1000;

export function perform(policy: Policy, script: (host: Host) => void, replies: Replies): Run {
  const session = policy.session(PLACE);
  const host = new Host(policy, session, replies);
  try {
    script(host);
  } catch (error) {
    if (!(error instanceof Halt)) throw error;
  } finally {
    session.close();
  }
  return host.run;
}

export class Host {
  readonly run: Run = { steps: [] };
  #ended: AgentStatus[] = [];
  #input = 0;
  #calls = 0;

  constructor(
    private readonly policy: Policy,
    private readonly session: Session,
    private readonly replies: Replies,
  ) {}

  /** One model request. If it is not made, the model says and calls nothing, so the agent halts. */
  turn(input: number, options?: TurnOptions): void {
    if (!this.turnIfItFits(input, options)) throw new Halt();
  }

  /** The same, but an oversized one is left to the script to shrink. Says whether it was made. */
  turnIfItFits(input: number, { agent = 'root', cost = 0.02, says = '' }: TurnOptions = {}) {
    this.#input = input;
    const decision = this.#decide({ event: 'turn', agent, input_tokens: input });
    const notes = decision.tools === 'none' ? ['Tools are withheld for this turn.'] : [];
    if (decision.decision === 'allow') {
      const usage = { input_tokens: input, output_tokens: 300 };
      const text =
        says || (decision.tools === 'none' ? 'That result tells me what to do next.' : '');
      const { warning } = accept(
        this.session.handle({ event: 'response', agent, text, usage, cost }),
      );
      if (text) notes.push(`Model: “${text}”`);
      if (warning && !decision.warning) notes.push(warning);
    }
    this.#record({ agent, kind: 'turn', text: count(input, 'input token'), decision, notes });
    return decision.decision === 'allow';
  }

  shell(command: string, outcome: Outcome, agent?: string): boolean {
    return this.call(shellCall(this.policy, command), outcome, agent);
  }

  /** One tool call, put to the visitor if it asks. Says whether it ran. */
  call(call: Call, outcome: Outcome, agent = 'root'): boolean {
    this.#regainTools(agent);
    const id = `c${++this.#calls}`;
    const text = `${call.tool} ${brief(call.args)}`;
    let { location } = this.session.explain({ ...call, agent });
    let decision = this.#decide({ event: 'call', agent, id, ...call });
    let step: Pick<Step, 'kind' | 'text'> = { kind: 'call', text };

    if (decision.decision === 'ask') {
      this.#record({ agent, ...step, decision, location, notes: [] });
      // An edit to the policy keeps a reply only while the same call asks for the same reason.
      const name = JSON.stringify([id, text, decision.code, decision.rule, decision.role]);
      const reply = this.replies[name];
      if (!reply) {
        this.run.awaits = name;
        throw new Halt();
      }
      decision = this.#decide({ event: 'resolve', agent, request: decision.request, ...reply });
      step = { kind: 'you', text: describe(reply) };
      location = undefined;
    }

    const notes: string[] = [];
    if (decision.decision === 'allow') {
      const { reminder } = accept(this.session.handle({ event: 'result', agent, id, ...outcome }));
      notes.push(`→ ${outcome.output}`);
      if (reminder) notes.push('The model is reminded to explain this result.');
    }
    this.#record({ agent, ...step, decision, location, notes });
    return decision.decision === 'allow';
  }

  /** Says whether the child started. */
  spawn(child: string, { agent = 'root', budget }: { agent?: string; budget?: Budget } = {}) {
    this.#regainTools(agent);
    const decision = this.#decide({ event: 'spawn', agent, child, budget });
    this.#record({ agent, kind: 'spawn', text: child, decision, notes: [] });
    return decision.decision === 'allow';
  }

  exit(agent: string): void {
    const last = this.session.status().agents.filter(({ id }) => id === agent);
    accept(this.session.handle({ event: 'exit', agent }));
    this.#ended = [...this.#ended, ...last];
  }

  /** A model that was offered no tools cannot call one until its next turn. */
  #regainTools(agent: string): void {
    const last = this.run.steps.findLast((step) => step.agent === agent);
    if (last?.decision.tools === 'none') this.turn(last.input, { agent });
  }

  #decide(event: Event & { event: 'turn' | 'call' | 'resolve' | 'spawn' }): Decision {
    return accept(this.session.handle({ ...event, at: this.run.steps.length * TICK }));
  }

  #record(step: Omit<Step, 'status' | 'ended' | 'input'>): void {
    const standing = { status: this.session.status(), ended: this.#ended, input: this.#input };
    this.run.steps.push({ ...step, ...standing });
    const { decision, code } = step.decision;
    if (decision === 'stop' && code !== 'per_turn_input_exceeded') throw new Halt();
  }
}

function accept<Answer extends object>(answer: Answer | Failure): Answer {
  if ('error' in answer) throw new Error(answer.error.message);
  return answer;
}

function describe({ approve, remember, budget }: Resolution): string {
  if (!approve) return 'refused';
  if (budget) return 'approved, and raised the budget';
  return remember ? 'approved, for the rest of the session' : 'approved';
}
