// The text of events and answers, on its way in and out.

import { failure, fault } from '../errors.js';
import type { Decision, Event } from '../generated/protocol.js';
import { attempt } from '../system.js';
import type { HostOptions } from './types.js';

const MAX_EVENT_BYTES = 16 << 20;
const DECIDED = ['turn', 'call', 'resolve', 'spawn'];

/** Cuts text that is too large to where it still is, so that the module refuses it without copying it all. */
export function bounded(event: string): string {
  if (typeof event !== 'string') throw fault('bad_event', 'An event in JSON must be a string.');
  return event.length > MAX_EVENT_BYTES + 1 ? event.slice(0, MAX_EVENT_BYTES + 1) : event;
}

/** What can be made of an event's text, off the usual path. */
export function peek(event: string): Partial<Event> {
  return attempt(() => JSON.parse(event.trimStart())) ?? {};
}

/** The answer when the module could not give one. If the gate is at fault, it denies what it can. */
export function answerToFault(event: string, thrown: unknown): string {
  const { error } = failure(thrown);
  const broken = error.code === 'trap' || error.code === 'store';
  if (!broken || !DECIDED.includes(peek(event).event ?? '')) return JSON.stringify({ error });
  const denial: Decision = { decision: 'deny', code: 'gate_error', reason: error.message };
  return JSON.stringify(denial);
}

export function reportNotice({ onNotice }: HostOptions, event: string, answer: string): void {
  if (!onNotice || !answer.includes('"notice":')) return;
  const { notice, reason }: Decision = JSON.parse(answer);
  if (notice) onNotice({ notice, agent: peek(event).agent ?? 'root', reason });
}
