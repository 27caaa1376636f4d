// The start of an agent's turn, as one transaction of its store.

import type { Decision, Event, TurnBegun } from '../generated/protocol.js';
import { encode } from '../json.js';
import type { BaseSession } from '../session/base.js';
import { reportNotice } from '../session/wire.js';

export interface TurnStart {
  /** None for the root. */
  agent?: string;
  inputChars: number;
  fromUser: boolean;
  answered: string[];
  /** Events to handle first. */
  before: Event[];
}

/** The root's turn also refuses the requests that the conversation has left behind. */
export async function beginTurn(
  session: BaseSession,
  { agent, inputChars, fromUser, answered, before }: TurnStart,
): Promise<{ turn: Decision; has_queued: boolean }> {
  const event = { event: 'turn', agent, input_chars: inputChars } as const;
  if (agent) return { turn: await session.sendAfter(before, event), has_queued: false };

  // A history may come from a client, and an id that the module cannot read is no call's.
  const ids = fromUser ? [] : answered.filter((id) => id.isWellFormed());
  const task = { task: 'begin_turn', at: session.now(), before, event };
  const fields = encode({ ...task, answered: ids, from_user: fromUser }, 'bad_event').slice(1, -1);
  const begun = await session.perform<TurnBegun>(fields);
  reportNotice(session.host, agent, begun.turn);
  return begun;
}
