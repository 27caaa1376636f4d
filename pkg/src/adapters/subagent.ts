import { DeniedError } from '../errors.js';
import type { Decision, Spawn } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import { randomId } from '../system.js';
import { childStopped } from './wording.js';

/** One of a session's agents. */
export interface Subagent {
  readonly session: BaseSession;
  /** Its name in the session. None for the root. */
  readonly agent?: string;
}

/** Whom a gate is for: a session's root agent, or a sub-agent. */
export type Scope = BaseSession | Subagent;

export interface SubagentOptions extends Omit<Spawn, 'child'> {
  /** The start of its name in the log. */
  name?: string;
}

/**
 * Runs `work` as a child of `parent`. Give the `child` to `gate` in place of a session.
 *
 * Give it to `subagent` for a grandchild. A `cost` budget needs the model in the policy's `prices`.
 *
 * @throws {DeniedError} when the child may not start, or was stopped. Thrown from a tool, it tells
 * the parent's model why, and the parent goes on.
 */
export async function subagent<Result>(
  parent: Scope,
  work: (child: Subagent) => Result,
  { name = 'agent', profile, budget }: SubagentOptions = {},
): Promise<Awaited<Result>> {
  const { session, agent } = 'session' in parent ? parent : { session: parent };
  const child = `${name}-${randomId().slice(0, 8)}`;
  const spawn = await session.send({ event: 'spawn', agent, child, profile, budget });
  if (spawn.decision !== 'allow') throw new DeniedError(spawn);

  const [ended] = await Promise.allSettled([(async () => work({ session, agent: child }))()]);
  // The session is asked, since a framework may have turned the child's error into text.
  const exit = await session.send({ event: 'exit', agent: child });
  const stop = ended.status === 'rejected' ? stopOf(ended.reason) : undefined;
  const { code, limit } = stop ?? { code: exit.stop_reason, limit: exit.limit };
  if (code) {
    const reason = childStopped(code, stop?.reason);
    throw new DeniedError({ decision: 'deny', code, limit, reason });
  }
  if (ended.status === 'rejected') throw ended.reason;
  return ended.value;
}

/** The stop that ended a run, however the framework has wrapped it. None for any other error. */
export function stopOf(error: unknown): Decision | undefined {
  for (let depth = 0; error instanceof Error && depth < 16; depth++, error = error.cause) {
    if (error instanceof DeniedError && error.decision.decision === 'stop') return error.decision;
  }
  return undefined;
}
