// What a chat client may know of a call that has not run. A rule's reason is no part of it.

import type { Code, Decision } from '../generated/protocol.js';
import type { BaseSession } from '../session/base.js';
import { CANNOT } from './wording.js';

/** Why a call has not run, in a form that is fit to send to an end user. */
export type CallStatus = {
  /** `queued` waits for an approver with a role, and `paused` for the person who is chatting. */
  status: 'queued' | 'paused' | 'denied';
  code: Code;
  user_message: string;
  /** Unless it is denied: its request's token. */
  request?: string;
};

/** A session object may live long, and only its latest calls are still being shown. */
const MAX_CALLS = 1024;

const statuses = new WeakMap<BaseSession, Map<string, CallStatus>>();

/**
 * Why the gate has not let a call run, by the id that the model gave it. There is none for a call that
 * it let run. Ask the session object that the run had, since this is not stored.
 */
export function callStatus(session: BaseSession, id: string): CallStatus | undefined {
  return statuses.get(session)?.get(id);
}

export function statusOf(decision: Decision): CallStatus {
  const { code, role, request, user_message = CANNOT } = decision;
  if (decision.decision !== 'ask') return { status: 'denied', code, user_message };
  return { status: role ? 'queued' : 'paused', code, user_message, request };
}

/** Providers reuse ids, so a call that runs has to be noted too, with no status. */
export function noteStatus(session: BaseSession, id: string, status?: CallStatus): void {
  statuses.get(session)?.delete(id);
  if (!status) return;
  const byId = statuses.get(session) ?? new Map<string, CallStatus>();
  statuses.set(session, byId.set(id, status));
  const [oldest] = byId.keys();
  if (oldest !== undefined && byId.size > MAX_CALLS) byId.delete(oldest);
}
