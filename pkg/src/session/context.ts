import type { Context, Event, Machine } from '../generated/protocol.js';
import { encode } from '../json.js';
import { attempt, environment, system } from '../system.js';
import type { HostOptions, SessionOptions } from './types.js';

/** Parts what this process brings to a session from what the session keeps. */
export function split(options: SessionOptions): { host: HostOptions; context: Context } {
  const { approver, onNotice, onDecision, onRequest, telemetry, clock, localFiles, ...context } =
    options;
  const host = { approver, onNotice, onDecision, onRequest, telemetry, clock, localFiles };
  return { host, context };
}

/** The fields of a `drive` that starts a session with these options. The driver completes its context. */
export function startOf(options: SessionOptions, protect: readonly string[]): string {
  const { localFiles } = options;
  const { context } = split(options);
  const event: Event = { event: 'start', ...context };
  const { process } = system() ?? {};
  const machine: Machine = {
    cwd: attempt(() => process?.cwd()),
    home: environment(process?.platform === 'win32' ? 'USERPROFILE' : 'HOME'),
    // A driver that is not offered this disk cannot find where the files lead.
    protect: localFiles === false ? protect.flatMap(withRealPath) : [...protect],
  };
  return `"machine":${JSON.stringify(machine)},"event":${encode(event, 'bad_event')}`;
}

function withRealPath(file: string): string[] {
  return [file, attempt(() => system()?.fs.realpathSync(file)) ?? file];
}
