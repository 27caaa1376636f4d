// The text of events and answers, on its way in and out.

import { failure, fault } from '../errors.js';
import {
  CANNOT,
  DECIDED_EVENTS,
  type Decision,
  type Event,
  MAX_EVENT_BYTES,
} from '../generated/protocol.js';
import { attempt } from '../system.js';
import type { HostOptions } from './types.js';

/** Cuts text that is too large to where it still is, so that the module refuses it without copying it all. */
export function bounded(event: string): string {
  if (typeof event !== 'string') throw fault('bad_event', 'An event in JSON must be a string.');
  return event.length > MAX_EVENT_BYTES + 1 ? event.slice(0, MAX_EVENT_BYTES + 1) : event;
}

/** The fields of a `drive` that handles an event's text just as it is. */
export function handling(event: string): string {
  return `"task":"handle",${textField(event)}`;
}

/** The fields of a `drive` that explains a `call` event from its text. */
export function explainingText(event: string): string {
  return `"task":"explain",${textField(event)}`;
}

function textField(event: string): string {
  return `"text":${JSON.stringify(bounded(event).toWellFormed())}`;
}

/** What can be made of an event's text, off the usual path. */
export function peek(event: string): Partial<Event> {
  return attempt(() => JSON.parse(event.trimStart())) ?? {};
}

/** The answer when the module could not give one. If the gate is at fault, it denies what it can. */
export function answerToFault(kind: Event['event'] | undefined, thrown: unknown): string {
  const { error } = failure(thrown);
  const isBroken = error.code === 'trap' || error.code === 'store';
  if (!isBroken || !DECIDED_EVENTS.includes(kind ?? '')) return JSON.stringify({ error });
  const denial: Decision = {
    decision: 'deny',
    code: 'gate_error',
    reason: error.message,
    user_message: CANNOT,
  };
  return JSON.stringify(denial);
}

export function reportNotice(
  { onNotice }: HostOptions,
  agent: string | undefined,
  { notice, reason }: Decision,
): void {
  if (notice) onNotice?.({ notice, agent: agent ?? 'root', reason });
}

/** The same, from the texts of an event and its answer. */
export function reportNoticeIn(host: HostOptions, event: string, answer: string): void {
  if (host.onNotice && answer.includes('"notice":')) {
    reportNotice(host, peek(event).agent, JSON.parse(answer));
  }
}
