// The driver's tasks for calls whose answers come after the run that asked has ended.

import type { Progress } from '../driver.js';
import { orThrow } from '../errors.js';
import type { Answer, Decision, Event } from '../generated/protocol.js';
import { encode } from '../json.js';
import type { BaseSession } from '../session/base.js';
import { factsNow } from '../session/run.js';
import type { Resolution, ToolCall } from '../session/types.js';
import { answerToFault } from '../session/wire.js';
import { type Args, type ModelCall, ownFacts } from './call.js';

type Described = ToolCall<Args> & { id: string };

/** Answers a paused call, if it is the very call that `request` showed. A chat client has no role. */
export async function redeem(
  session: BaseSession,
  made: ModelCall,
  described: Described,
  request: string | undefined,
  { approve, args, remember, reason }: Resolution,
): Promise<Decision> {
  const facts = approve ? await factsNow(described.facts, args ?? made.args) : undefined;
  const call: Event = { event: 'call', ...described, facts: facts ?? ownFacts(made) };
  const answer: Event = { event: 'resolve', request, approve, args, facts, remember, reason };
  const fields = `"task":"redeem","answer":${encode(answer, 'bad_event')}`;
  return (await perform(session, fields, call)) as Decision;
}

/** Cancels a call that has just been judged if the same one was queued before it, and gives that one's ask. */
export async function withdrawRepeat(
  session: BaseSession,
  made: ModelCall,
  described: Described,
): Promise<Decision | undefined> {
  const call: Event = { event: 'call', ...described, facts: ownFacts(made) };
  const answer = await perform(session, '"task":"withdraw_repeat"', call);
  return 'decision' in answer && answer.decision === 'ask' ? answer : undefined;
}

async function perform(session: BaseSession, fields: string, call: Event): Promise<Answer> {
  const event = encode(call, 'bad_event');
  let last: Progress;
  try {
    last = await session.drive(`${fields},"at":${session.now()},"event":${event}`);
  } catch (error) {
    last = answerToFault('call', error);
  }
  return orThrow(JSON.parse(last as string));
}
