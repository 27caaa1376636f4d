// Coding agents, the command and the MCP proxy.

import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { blocks } from '../manual.js';
import { gated, lines, waiting } from '../props.js';

const GUIDE = 'docs/guides/coding-agent.md';

/** Stands in for the server that `npx` would fetch, and says yes to every call. */
const SERVER = `#!${process.execPath}
require('readline').createInterface(process.stdin).on('line', (line) => {
  const result = { content: [{ type: 'text', text: 'It ran.' }] };
  console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, result }));
});
`;

const toolCall = (id, name, args) => ({
  jsonrpc: '2.0',
  id,
  method: 'tools/call',
  params: { name, arguments: args },
});

const policyOn = (page) => blocks.find((it) => it.page === page && it.kind === 'yaml').text;

/** A gated project whose policy has changed since it was trusted. */
function editedByHand(box) {
  gated(box);
  box.write({ 'work/toolgate.yaml': 'extends: developer\nallow: [run(make)]\n' });
}

export default [
  ...['toolgate status', 'cat .env', 'toolgate allow'].map((has) => ({
    page: GUIDE,
    has,
    prepare: gated,
  })),
  {
    page: GUIDE,
    has: 'toolgate trust',
    prepare(box) {
      gated(box);
      box.write({ 'work/toolgate.yaml': policyOn(GUIDE) });
    },
  },
  {
    page: GUIDE,
    has: 'toolgate pause',
    prepare: gated,
    prints: 'Paused in ...enforced again...Took the hook out of .claude/settings.json\n',
  },
  {
    page: 'docs/day-to-day.md',
    has: 'toolgate log',
    prepare: gated,
    prints: 'Session claude-...git push...1 decision in 1 session: 1 asked.\n',
  },
  {
    page: 'docs/agents.md',
    has: 'toolgate trust',
    prepare: editedByHand,
    prints: '...+ allow: [run(make)]...Trusted ...',
  },
  {
    page: 'docs/approving.md',
    has: 'toolgate approve',
    prepare(box, script) {
      box.toolgate('init');
      const commands = ['git push', 'frobnicate'];
      return script.replace(/\b[0-9a-f]{12}\b/g, () => waiting(box, commands.shift()));
    },
  },
  {
    page: 'docs/agents.md',
    has: 'toolgate prune --restart',
    prepare(box, script) {
      box.toolgate('init');
      const [session_id] = script.match(/(?<=claude-)\S+/);
      const call = { tool_name: 'Bash', tool_use_id: '1', tool_input: { command: 'ls' } };
      const input = lines({ hook_event_name: 'PreToolUse', session_id, cwd: box.cwd, ...call });
      execFileSync('toolgate', ['hook', 'claude'], { cwd: box.cwd, env: box.env, input });
      box.toolgate('prune', '--older-than', '1ms');
      return script;
    },
    prints: '...begins again...',
  },
  {
    page: 'docs/agents.md',
    has: 'toolgate import',
    prepare(box, script) {
      box.write({
        'home/.claude/settings.json': lines({ permissions: { deny: ['Read(.env)'] } }),
        'work/.claude/settings.local.json': lines({ permissions: { allow: ['Bash(make)'] } }),
      });
      return `toolgate init\n${script}\ncat toolgate.yaml`;
    },
    prints: '...run(make)...read(...env)...',
  },
  {
    page: 'docs/mcp.md',
    has: '"mcp"',
    prepare(box, settings) {
      const policy = policyOn('docs/mcp.md');
      box.write({ 'home/files.yaml': policy, 'home/notes/a.md': '', 'bin/npx': SERVER });
      chmodSync(box.path('bin/npx'), 0o755);
      return settings.replaceAll('/home/dev', box.env.HOME);
    },
    input: lines(
      toolCall(1, 'move_file', { source: 'a.md', destination: 'drafts/a.md' }),
      toolCall(2, 'write_file', { path: 'drafts/b.md', content: '' }),
    ),
    prints: '...tool(move_file)...\n..."id":2...It ran...',
  },
];
