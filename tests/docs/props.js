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

/** A made-up week of Claude Code's sessions, where it keeps them. */
export function history(box) {
  const everyday = ['git status', 'npm test', 'cat src/a.ts', 'git diff', 'npm run lint', 'ls src'];
  const notable = ['git reset --hard', 'cat .env', 'git reset --hard', 'npx vercel --prod', 'pwd'];
  for (const [day, last] of notable.entries()) {
    const shared = ['git push', 'gh pr create --fill', 'gh pr comment -b Done'];
    const commands = [...Array(16).fill(everyday).flat(), ...shared, last];
    const rows = commands.flatMap((command, index) => {
      const [id, cwd] = [`${day}.${index}`, '/home/dev/shop'];
      const row = { sessionId: `s${day}`, cwd, timestamp: `2026-03-0${day + 2}T09:00:00Z` };
      const content = [{ type: 'tool_use', id, name: 'Bash', input: { command } }];
      return [
        { ...row, type: 'user', message: { content: 'Go on.' } },
        { ...row, type: 'assistant', message: { content } },
      ];
    });
    box.write({ [`home/.claude/projects/shop/s${day}.jsonl`]: lines(...rows) });
  }
}
