import type { Context, Event } from '../generated/protocol.js';
import { environment, system } from '../system.js';
import type { SessionOptions } from './types.js';

/** The `start` event for these options, with this machine's facts where they give none. */
export function startOf(
  options: SessionOptions,
  protect: readonly string[],
): Event & { event: 'start' } {
  const { approver: _approver, onNotice: _onNotice, clock: _clock, localFiles, ...given } = options;
  const context: Context = { ...given, protected: [...(given.protected ?? []), ...protect] };
  const host = localFiles === false ? undefined : system();
  const platform = host?.process.platform === 'win32' ? 'windows' : 'posix';
  context.platform ??= platform;
  // A session that names another platform is about another machine's paths.
  if (host && context.platform === platform) {
    // The core cannot know this process's directory. Beside a workspace, `cwd` is relative to that.
    const base = context.workspace === undefined ? 'cwd' : 'workspace';
    const folder = context[base];
    if (folder && !folder.startsWith('~') && !host.path.isAbsolute(folder)) {
      context[base] = host.path.resolve(folder);
    }
    context.home ??= environment(platform === 'posix' ? 'HOME' : 'USERPROFILE');
    if (host.process.platform === 'darwin') context.case_sensitive ??= false;
  }
  return { event: 'start', ...context };
}
