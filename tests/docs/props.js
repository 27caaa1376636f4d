// What several scenes set up.

import { execFileSync } from 'node:child_process';
import { tokenIn } from '../agents/support/machine.js';

export const lines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
export const DEPLOY = lines({ event: 'call', id: 'c1', tool: 'deploy', args: { to: 'prod' } });

/** Has a hook hold a command, and gives the request that then waits. */
export function waiting({ cwd, env }, command, agent = 'codex') {
  const call = { tool_name: 'Bash', tool_use_id: command, tool_input: { command } };
  const input = lines({ hook_event_name: 'PreToolUse', session_id: 's1', cwd, ...call });
  const args = ['hook', agent, '--only-gate'];
  return tokenIn(execFileSync('toolgate', args, { cwd, env, input, encoding: 'utf8' }));
}

/** A project in which Claude Code is gated, and has asked to push. */
export function gated(box) {
  box.toolgate('init', '--hook', 'claude');
  waiting(box, 'git push', 'claude');
}
