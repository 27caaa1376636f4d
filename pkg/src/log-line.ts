// A line of the audit log, for programs that read one.

import type { SessionDecision } from './decision.js';
import { fault, messageOf } from './errors.js';
import type { Code, Event, Failure, Receipt, Verdict } from './generated/protocol.js';

/** One event and its answer. */
export interface LogLine {
  /** The version of the line's layout. */
  log: 1;
  /** The session's id, if it has one. */
  session: string | null;
  /** The line's place in its session, from 1. */
  seq: number;
  /** The build that answered. The lines of release 0.1.0 do not say. */
  build?: string;
  /** The digest of the policy that answered. */
  policy: string;
  /** The event, with a digest in place of what a tool or a model wrote. */
  event: Event;
  /** A bad event is recorded too, with its error. */
  answer: SessionDecision | Receipt | Failure;
  /** Values in the line were masked. */
  redacted?: true;
  /** Present when the session has a store with shared counters, and the event read any. */
  shared?: {
    /** What the counters read. */
    used?: Record<string, string>;
    /** The reason of a stop of the fleet. */
    halt?: string;
  };
  /** A policy that runs in shadow beside the live one, with its decision where the verdict differs. */
  candidate?: {
    /** Its digest. */
    policy: string;
    decision?: Verdict;
    code?: Code;
    rule?: string;
  };
  /** The `hash` of the session's line before this one, or zeros. */
  prev: string;
  /** The SHA-256 of the line's text before `,"hash"`. */
  hash: string;
}

const FORMAT: LogLine['log'] = 1;

const isText = (value: unknown) => typeof value === 'string';

/** The keys that every line has, each with a test of its value. */
const REQUIRED_KEYS = {
  session: (value: unknown) => value === null || isText(value),
  seq: Number.isInteger,
  policy: isText,
  event: isObject,
  answer: isObject,
  prev: isText,
  hash: isText,
};

/**
 * Reads one line of an audit log. It does not check the hash, which a `TraceReader` does with `verify`.
 *
 * @throws {ToolgateError} `bad_trace` for other text, and for a layout that this release does not know.
 */
export function parseLogLine(line: string): LogLine {
  const parsed = parseJson(line);
  if (!isObject(parsed) || typeof parsed.log !== 'number') {
    throw fault('bad_trace', 'This is no line of an audit log: it has no number under `log`.');
  }
  if (parsed.log !== FORMAT) {
    throw fault(
      'bad_trace',
      `The log line has format ${parsed.log}, and this release reads ${FORMAT}.`,
    );
  }
  for (const [key, isValid] of Object.entries(REQUIRED_KEYS)) {
    if (!isValid(parsed[key])) {
      throw fault('bad_trace', `The log line's \`${key}\` is missing or of the wrong type.`);
    }
  }
  return parsed as unknown as LogLine;
}

function parseJson(line: string): unknown {
  try {
    // Trimming also drops the BOM of a file's first line.
    return JSON.parse(line.trim());
  } catch (error) {
    throw fault('bad_trace', `The log line is not JSON: ${messageOf(error)}`, error);
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
