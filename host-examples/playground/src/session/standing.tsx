// The session after a step: its meters, its agents, and what it remembers.

import type { AgentStatus, Profile } from 'toolgate/slim';
import { count, number, visible } from '../text';
import type { Step } from './host';

/** From here a meter warns, as the engine does of a budget. */
const NEAR = 0.8;

export function Standing({ step, profile }: { step?: Step; profile: Profile }) {
  const running = step?.status.agents ?? [];
  const ended = step?.ended ?? [];
  const agents = [...running, ...ended];
  const [root] = running;
  const { guards, safeguards } = profile;
  const remembered = [
    ...(step?.status.marks ?? []).map((mark) => `mark ${mark}`),
    ...(step?.status.grants ?? []).map(({ rule }) => `grant ${rule}`),
  ];
  return (
    <div class="standing">
      <section class="stack tight" aria-label="Budgets">
        <h3>Budgets</h3>
        <Meter
          name="Cost"
          used={root?.totals.cost}
          max={root?.budget.cost ?? guards.max_total_cost}
        />
        <Meter
          name="Tokens"
          used={root?.totals.tokens}
          max={root?.budget.tokens ?? guards.max_total_tokens}
        />
        <Meter name="Turn input" used={step?.input} max={safeguards.per_turn_input_max} />
        <Meter
          name="Children"
          used={childrenOf('root', agents).length}
          max={safeguards.max_children}
        />
        <Meter
          name="Depth"
          used={Math.max(0, ...agents.map(({ depth }) => depth))}
          max={safeguards.max_depth_below}
        />
      </section>
      <section class="stack tight" aria-label="Agents">
        <h3>Agents</h3>
        {root ? (
          <Tree members={[root]} agents={agents} ended={ended} />
        ) : (
          <p class="muted">None yet</p>
        )}
      </section>
      {remembered.length > 0 && (
        <section class="stack tight" aria-label="Marks and grants">
          <h3>Marks and grants</h3>
          {remembered.map((text) => (
            <p key={text} class="mono">
              {visible(text)}
            </p>
          ))}
        </section>
      )}
    </div>
  );
}

const childrenOf = (id: string, agents: AgentStatus[]) =>
  agents.filter(({ parent }) => parent === id);

function Meter({ name, used = 0, max }: { name: string; used?: number; max?: number }) {
  const tone = max === undefined || used < max * NEAR ? 'allow' : used < max ? 'ask' : 'deny';
  return (
    <div class="meter" data-tone={tone} data-meter={name}>
      <span>{name}</span>
      <span class="muted">
        {number(used)} {max === undefined ? '· no cap' : `of ${number(max)}`}
      </span>
      {max !== undefined && <meter aria-label={name} value={used} max={max} />}
    </div>
  );
}

function Tree({ members, agents, ended }: Record<'members' | 'agents' | 'ended', AgentStatus[]>) {
  return (
    <ul class="tree">
      {members.map((agent) => {
        const { id, totals, stop_reason } = agent;
        const children = childrenOf(id, agents);
        const state = ended.includes(agent) ? 'ended' : stop_reason && 'stopped';
        return (
          <li key={id} data-agent={id}>
            <p>
              <span class="mono">{id}</span>{' '}
              <span class="muted">{state ?? count(totals.calls, 'call')}</span>
            </p>
            {children.length > 0 && <Tree members={children} agents={agents} ended={ended} />}
          </li>
        );
      })}
    </ul>
  );
}
