// A session's answer narrows by its verdict, and what compiled against the flat type still does.

import {
  type AnswerTo,
  type Decision,
  DeniedError,
  type Event,
  type Outcome,
  type Session,
  type StoredSession,
  type Verdict,
} from 'toolgate';

declare const session: Session;
declare const stored: StoredSession;
declare const flat: Decision;
const call = { event: 'call', id: 'a', tool: 'refund' } as const;

const answer = await session.send(call);
answer satisfies Decision;
answer.role satisfies string | undefined;
answer.user_message satisfies string | undefined;
// @ts-expect-error Only an ask is sure to have a token.
answer.request satisfies string;

if (answer.decision === 'ask') {
  answer.request satisfies string;
  // @ts-expect-error An ask has no result yet.
  answer.result.length;
  answer.result satisfies undefined;
} else if (answer.decision === 'allow') {
  answer.user_message satisfies undefined;
  // @ts-expect-error In shadow mode an allow may have an ask's role.
  answer.role satisfies undefined;
  if (answer.shadow) answer.would satisfies Verdict;
  else answer.role satisfies undefined;
} else {
  answer.decision satisfies 'deny' | 'stop';
  answer.request satisfies undefined;
  // @ts-expect-error A `gate_error` has no result.
  answer.result satisfies string;
}

for (const handled of [session.handle(call), await stored.handle(call)]) {
  if (!('error' in handled) && handled.decision === 'ask') handled.request satisfies string;
}

const explained = session.explain({ tool: 'refund' }).decision;
// @ts-expect-error Explaining makes no request.
if (explained.decision === 'ask') explained.request satisfies string;

// Programs build decisions, extend the type, mock `send` and wrap it.
({ decision: 'ask', code: 'ask_rule', reason: 'Ask.' }) satisfies Decision;
({ status: 'denied', decision: flat }) satisfies Outcome<string>;
flat satisfies Awaited<ReturnType<Session['send']>>;
new DeniedError(flat);

export interface Stamped extends Decision {
  at: number;
}

export const double: Pick<Session, 'send'> = {
  send: async <E extends Event>() => flat as AnswerTo<E>,
};

export function forward<E extends Event>(event: E): Promise<AnswerTo<E>> {
  return session.send(event);
}

export async function verdictOn<E extends Event & { event: 'call' }>(event: E): Promise<Verdict> {
  return (await session.send(event)).decision;
}
