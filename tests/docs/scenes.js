// What an example takes for granted. A scene is for the block on its `page` that `has` this text.
//
// prelude  A file in preludes/, whose globals a script uses
// after    Code to add to a script
// prepare  Sets up a command's folder, and may return the block with this machine's names in it
// input    Standard input
// prints   The output, where the page does not show it

import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { tokenIn } from '../agents/support/machine.js';
import { blocks } from './manual.js';

const lines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const DEPLOY = lines({ event: 'call', id: 'c1', tool: 'deploy', args: { to: 'prod' } });
const LOOKED_UP = 'found order-7\nDone.\n';

/** Has a hook hold a command, and gives the request that then waits. */
function waiting({ cwd, env }, command, agent = 'codex') {
  const call = { tool_name: 'Bash', tool_use_id: command, tool_input: { command } };
  const input = lines({ hook_event_name: 'PreToolUse', session_id: 's1', cwd, ...call });
  const args = ['hook', agent, '--only-gate'];
  return tokenIn(execFileSync('toolgate', args, { cwd, env, input, encoding: 'utf8' }));
}

/** A project in which Claude Code is gated, and has asked to push. */
function gated(box) {
  box.toolgate('init', '--hook', 'claude');
  waiting(box, 'git push', 'claude');
}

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

export const SCENES = [
  {
    page: 'README.md',
    has: 'loadPolicy',
    prints: 'ran cargo test 2>&1 | tail\nThis call did not run. ...',
  },
  {
    page: 'README.md',
    has: 'my-agent-log.jsonl',
    prepare(box) {
      gated(box);
      box.write({ 'work/my-agent-log.jsonl': DEPLOY });
    },
  },
  ...['toolgate status', 'toolgate explain', 'toolgate log'].map((has) => ({
    page: 'docs/day-to-day.md',
    has,
    prepare: gated,
  })),
  {
    page: 'docs/traces.md',
    has: 'TraceReader',
    input: DEPLOY,
    prints: '1 deploy prod ask\n1 calls\n',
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
  ...['TOOLGATE_STORE', 'toolgate fleet'].map((has) => ({
    page: 'docs/cli.md',
    has,
    prepare(box, script) {
      box.toolgate('init');
      const request = waiting(box, 'git push');
      const store = box.path('home/.local/state/toolgate/sessions.db');
      return script.replaceAll('gate.db', store).replace(/\b[0-9a-f]{12}\b/, request);
    },
  })),
  {
    page: 'docs/log.md',
    has: '--verify',
    prepare: (box) => box.write({ 'work/events.jsonl': DEPLOY }),
  },
  {
    page: 'docs/mcp.md',
    has: '"mcp"',
    prepare(box, settings) {
      const policy = blocks.find(({ page, kind }) => page === 'docs/mcp.md' && kind === 'yaml');
      box.write({ 'home/files.yaml': policy.text, 'home/notes/a.md': '', 'bin/npx': SERVER });
      chmodSync(box.path('bin/npx'), 0o755);
      return settings.replaceAll('/home/dev', box.env.HOME);
    },
    input: lines(
      toolCall(1, 'move_file', { source: 'a.md', destination: 'drafts/a.md' }),
      toolCall(2, 'write_file', { path: 'drafts/b.md', content: '' }),
    ),
    prints: '...tool(move_file)...\n..."id":2...It ran...',
  },
  ...[
    { has: '// AI SDK', prelude: 'ai', after: 'console.log(result.text);' },
    { has: '// OpenAI', prelude: 'openai-agents', after: 'console.log(result.finalOutput);' },
    {
      has: '// LangChain',
      prelude: 'langchain',
      after: `const thread = { configurable: { thread_id: 'chat' } };
        console.log((await agent.invoke({ messages }, thread)).messages.at(-1).text);`,
    },
    { has: 'sideCalls', prelude: 'langchain', after: 'console.log(result.messages.at(-1).text);' },
    {
      has: 'priceOf',
      prelude: 'facts',
      after: "console.log((await run(gated, 'Go.')).finalOutput);",
      prints: 'refunded 20 on order-7\nDone.\n',
    },
    {
      has: 'errorFunction',
      prelude: 'nothing-done',
      after: 'console.log(await usedAfter(refund));',
      prints: '0\n',
    },
    { has: 'leftToRefund', prelude: 'capped', prints: undefined },
    {
      has: 'toolgate/claude-agent-sdk',
      prelude: 'claude-agent-sdk',
      prints: 'Approve touch notes.txt?\nDone.\n',
    },
    { has: 'subagent(', prelude: 'ai', after: "console.log(await execute({ prompt: 'Go.' }));" },
  ].map((scene) => ({ page: 'docs/frameworks.md', prints: LOOKED_UP, ...scene })),
  ...[
    { has: 'forClient', prelude: 'desk' },
    { has: 'answerQueued', prelude: 'desk-queued' },
    { has: 'outcomeMessages', prelude: 'desk-paid' },
    { has: 'finishQueued', prelude: 'desk-crashed' },
    { has: 'fleet.expire', prelude: 'desk-overdue' },
  ].map((scene) => ({ page: 'docs/servers.md', ...scene })),
];
