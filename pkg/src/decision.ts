// A session's decision, by its verdict. `Decision` itself stays flat, since programs build and extend it.
// Narrowing only adds what is known: were a field typed `undefined`, `answer.result?.length` would not compile.

import type { Decision, Verdict } from './generated/protocol.js';

/** What a session decided. Checking `decision` narrows it, and every field of a `Decision` can still be read. */
export type SessionDecision = AllowDecision | ShadowDecision | AskDecision | DenyDecision;

/** The call, turn or sub-agent goes ahead. */
export interface AllowDecision extends Decision {
  decision: 'allow';
  shadow?: false;
}

/** In shadow mode everything goes ahead. The other fields are about `would`, so they may be an ask's. */
export interface ShadowDecision extends Decision {
  decision: 'allow';
  shadow: true;
  would: Verdict;
}

/** The call waits for an approver. */
export interface AskDecision extends Decision {
  decision: 'ask';
  /** The token to echo in `resolve`. */
  request: string;
}

/** It does not go ahead. `result` stays optional, since the stop of a turn and a `gate_error` have none. */
export interface DenyDecision extends Decision {
  decision: 'deny' | 'stop';
}
