// What the adapters themselves say to a model or an approver. What other hosts say too is worded in the core.

import type { Decision } from '../generated/protocol.js';
import * as core from '../generated/protocol.js';

export { CANNOT, CONTINUE_TOOL, EXPLAIN, GO_ON, UNANSWERED } from '../generated/protocol.js';

function fill(text: string, fields: Record<string, string | undefined>): string {
  return text.replace(/\{(\w+)\}/g, (_, name: string) => fields[name] ?? '');
}

export const notRun = (reason: string) => fill(core.NOT_RUN, { reason });

export const noSuchTool = (tool: string) => notRun(fill(core.NO_SUCH_TOOL, { tool }));

export const ASKS_NOW = notRun(core.ASKS_NOW);

/** All that an approval would lift. */
export const reasonsOf = ({ reason, also = [] }: Decision) =>
  [reason, ...also.map((concern) => concern.reason)].join(' ');

/** The reason is the one field of ours that an AI SDK client sends back, so it ends in the token. */
export const pausedMark = (request = '') => `(request ${request})`;
export const PAUSED_MARK = /\(request (\w+)\)$/;

export const queuedMark = (request?: string) => fill(core.QUEUED_MARK, { request });

export const queued = ({ reason, role, request }: Decision) =>
  `${fill(core.QUEUED, { role, reason })} ${queuedMark(request)}`;

export const stillQueued = (earlier: Decision) => `${core.QUEUED_BEFORE} ${queued(earlier)}`;

/** For an agent whose tools the server cannot run. */
export const waits = (ask: Decision) =>
  notRun(
    `It waits for an approver${ask.role ? ` with the role \`${ask.role}\`` : ''}. ${reasonsOf(ask)} ` +
      'Tell the user, and make the same call again once it has been approved.',
  );

export const childStopped = (code: string, reason?: string) =>
  fill(core.CHILD_STOPPED, { code, reason }).trimEnd();

export const noHandoff = (tool: string, { reason }: Decision) =>
  `The handoff \`${tool}\` did not happen, so the conversation is still yours. ${reason}`;
