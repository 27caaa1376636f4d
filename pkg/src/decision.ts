// A session's decision, by its verdict. `Decision` itself stays flat, since programs build and extend it.

import type { Decision, Verdict } from './generated/protocol.js';

/** What a session decided. Checking `decision` narrows it, and a field that it then lacks is `undefined`. */
export type SessionDecision = AllowDecision | ShadowDecision | AskDecision | DenyDecision;

/** The call, turn or sub-agent goes ahead. */
export interface AllowDecision extends Decision {
  decision: 'allow';
  request?: undefined;
  also?: undefined;
  role?: undefined;
  expires_at?: undefined;
  result?: undefined;
  user_message?: undefined;
  shadow?: undefined;
  would?: undefined;
}

/** In shadow mode everything goes ahead. The other fields are about `would`, so they may be an ask's. */
export interface ShadowDecision extends Decision {
  decision: 'allow';
  shadow: true;
  would: Verdict;
  result?: undefined;
  user_message?: undefined;
  warning?: undefined;
  hidden?: undefined;
}

/** The call waits for an approver. */
export interface AskDecision extends Decision {
  decision: 'ask';
  /** The token to echo in `resolve`. */
  request: string;
  result?: undefined;
  tools?: undefined;
  hidden?: undefined;
  shadow?: undefined;
  would?: undefined;
}

/**
 * It does not go ahead. `result` stays optional, since the stop of a turn and a `gate_error` have none.
 * An ask that had nobody to go to keeps its `also`.
 */
export interface DenyDecision extends Decision {
  decision: 'deny' | 'stop';
  request?: undefined;
  role?: undefined;
  expires_at?: undefined;
  remember?: undefined;
  tools?: undefined;
  hidden?: undefined;
  shadow?: undefined;
  would?: undefined;
}
