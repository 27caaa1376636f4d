// A call that was approved, and that nobody then ran.

import { fault } from '../errors.js';
import { ALIAS_FACT, type Pending } from '../generated/protocol.js';
import { NOBODY } from './approver.js';
import type { BaseSession } from './base.js';
import { factsNow, runCall } from './run.js';
import type { CallOptions, Outcome } from './types.js';

export async function finishCall<Args extends object, Output>(
  session: BaseSession,
  { call, agent }: Pending,
  tool: (args: Args) => Output,
  lookUp: CallOptions<Args>['facts'],
): Promise<Outcome<Awaited<Output>>> {
  // The facts that were stored with it tell how things stood when it was approved.
  if (!lookUp && (await session.readsFacts({ ...call, event: 'call', agent }))) {
    const message = `The policy judges \`${call.tool}\` by facts. Give \`finish\` the option \`facts\`.`;
    throw fault('bad_argument', message);
  }
  const alias = { [ALIAS_FACT]: call.facts?.[ALIAS_FACT] };
  const facts = async (args: Args) => ({ ...(await factsNow(lookUp, args)), ...alias });
  const hooks = { needsItsApproval: true, answer: () => NOBODY };
  return runCall(session, { ...call, agent, args: (call.args ?? {}) as Args, facts }, tool, hooks);
}
