// What the adapters themselves say to a model or an approver. All else comes from the gate.

import type { Decision, RequestOutcome, RequestState } from '../generated/protocol.js';

export const notRun = (reason: string) => `This call did not run. ${reason}`;

/** All that an approval would lift. */
export const reasonsOf = ({ reason, also = [] }: Decision) =>
  [reason, ...also.map((concern) => concern.reason)].join(' ');

/** The reason is the one field of ours that an AI SDK client sends back, so it ends in the token. */
export const pausedMark = (request = '') => `(request ${request})`;
export const PAUSED_MARK = /\(request (\w+)\)$/;

/** By these two, a history shows which of its calls were queued, and what it has heard of them since. */
export const queuedMark = (request = '') => `(queued as ${request})`;
export const QUEUED_MARK = /\(queued as (\w+)\)/g;
export const toldMark = (request: string, state: RequestState) => `(${request}: ${state})`;

export const NEWS =
  'This is news of queued calls from the approval system. The user did not write it.';

export const deniedLater = ({ id, tool }: RequestOutcome) =>
  `The call \`${id}\` to \`${tool}\`, which waited for approval, was denied, and did not run.`;

/** For an end user, where the adapter and not the gate has turned a call down. */
export const CANNOT = 'This cannot be done right now.';

export const queued = ({ reason, role, request }: Decision) =>
  `This call is queued for an approver with the role \`${role}\`, and runs if they approve. ` +
  `${reason} Do not make the call again. Tell the user that it is waiting, and go on. ` +
  queuedMark(request);

export const stillQueued = (earlier: Decision) =>
  `The same call was made before, and it runs once at most. ${queued(earlier)}`;

/** For an agent whose tools the server cannot run. */
export const waits = (ask: Decision) =>
  notRun(
    `It waits for an approver${ask.role ? ` with the role \`${ask.role}\`` : ''}. ${reasonsOf(ask)} ` +
      'Tell the user, and make the same call again once it has been approved.',
  );

export const childStopped = (code: string, reason = '') =>
  `The sub-agent was stopped (${code}). ${reason}`.trimEnd();

export const noHandoff = (tool: string, { reason }: Decision) =>
  `The handoff \`${tool}\` did not happen, so the conversation is still yours. ${reason}`;

export const UNANSWERED =
  'This call has no result: the user went on without answering its request.';

export const ASKS_NOW = notRun(
  'As it was about to start, it came to need a new approval. Make the call again to ask for one.',
);

/** Stands in for the policy's reminder, when the result that incurred it came in another process. */
export const EXPLAIN = 'Explain the last tool result before calling any other tools.';

export const GO_ON = 'Go on with the task. If it is done, give your final answer.';

/**
 * A framework ends its run at a reply with no calls, so an explanation is given a call of this tool.
 * No model sees it: in their input it is replaced by {@link GO_ON}.
 */
export const CONTINUE_TOOL = 'toolgate_continue';
