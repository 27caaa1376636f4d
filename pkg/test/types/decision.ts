// A session's answer narrows by its verdict, and what compiled against the flat type still does.

import {
  type AllowDecision,
  type AnswerTo,
  type AskDecision,
  type Decision,
  DeniedError,
  type DenyDecision,
  type Event,
  type Outcome,
  type Session,
  type ShadowDecision,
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
  [answer.result?.length, answer.hidden?.length, answer.shadow === true];
} else if (answer.decision === 'allow') {
  [answer.result?.length, answer.user_message?.length, answer.shadow === false];
  if (answer.shadow) answer.would satisfies Verdict;
  else [answer.role?.length, answer.also?.length, answer.would === 'deny'];
} else {
  answer.decision satisfies 'deny' | 'stop';
  [answer.request?.length, answer.remember?.length, answer.expires_at?.toFixed()];
  // @ts-expect-error A `gate_error` has no result.
  answer.result satisfies string;
}

/** The fields whose type differs from the flat one's. */
type Narrowed<Part extends Decision> = {
  [Key in keyof Decision]-?: Decision[Key] extends Part[Key] ? never : Key;
}[keyof Decision];
declare const narrowed: [
  Narrowed<AllowDecision>,
  Narrowed<ShadowDecision>,
  Narrowed<AskDecision>,
  Narrowed<DenyDecision>,
];
narrowed satisfies [
  'decision' | 'shadow',
  'decision' | 'shadow' | 'would',
  'decision' | 'request',
  'decision',
];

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
