// What a session's telemetry hears beyond its news: each run of a tool, and the denials of a store that has failed.

import type { Driver, Progress } from '../driver.js';
import type { Call, Decision, DecisionNews, Event, RequestNews } from '../generated/protocol.js';
import { heedlessOfErrors } from './listeners.js';
import type { HostOptions } from './types.js';
import { answerToFault, peek } from './wire.js';

/** A decision, with what it is about. */
export type Decided = Pick<
  DecisionNews,
  'session' | 'agent' | 'event' | 'id' | 'tool' | 'decision'
>;

/** What `openTelemetry()` gives, for a session's option `telemetry`. */
export interface Telemetry {
  /** Hears each verdict, and each `gate_error` of a stored session too. */
  onDecision(decided: Decided): void;
  onRequest(news: RequestNews): void;
  /** Calls `run` once, and gives its output or its error. */
  aroundTool<Output>(allowed: Decided, run: () => Output): Promise<Awaited<Output>>;
}

interface Observed {
  readonly id?: string;
  readonly host: HostOptions;
}

/** The tasks of a driver that decide their event. Any other throws its fault. */
const DECIDING_TASKS = [undefined, 'handle', 'run', 'run_if_approved', 'begin_turn'];

/** For each driver that waits for an approver, the fields that it was started with. */
const asking = new WeakMap<Driver, string>();

/** @internal */
export function observeTool<Output>(
  { id: session, host: { telemetry } }: Observed,
  { id, tool }: Call,
  agent: string | undefined,
  decision: Decision,
  run: () => Output,
): Output | Promise<Awaited<Output>> {
  if (!telemetry) return run();
  const allowed: Decided = { session, agent: agent ?? 'root', event: 'call', id, tool, decision };
  return telemetry.aroundTool(allowed, run);
}

/**
 * A store that is down commits nothing and so has no news, just when an operator most needs to hear.
 * @internal
 */
export function observeStart(session: Observed, fields: string, driving: Promise<Progress>) {
  if (!session.host.telemetry) return driving;
  return driving.then(
    (progress) => {
      if (typeof progress === 'string') return progress;
      if ('ask' in progress.step) asking.set(progress, fields);
      else asking.delete(progress);
      return progress;
    },
    (error) => {
      void heedlessOfErrors(() => reportFault(session, fields, error));
      throw error;
    },
  );
}

/**
 * The same after an approver's answer. A result that cannot be stored denies nothing.
 * @internal
 */
export function observeAnswer(session: Observed, driver: Driver, driving: Promise<Progress>) {
  const fields = asking.get(driver);
  return fields === undefined ? driving : observeStart(session, fields, driving);
}

function reportFault({ id: session, host }: Observed, fields: string, error: unknown): void {
  const started: { task?: string; event?: Event; text?: string } = JSON.parse(`{${fields}}`);
  if (!DECIDING_TASKS.includes(started.task)) return;
  const sent = (started.event ?? peek(started.text ?? '')) as Omit<Decided, 'decision'>;
  const { event, agent = 'root', id, tool } = sent;
  const decision = JSON.parse(answerToFault(event, error));
  if (!decision.error) host.telemetry?.onDecision({ session, agent, event, id, tool, decision });
}
