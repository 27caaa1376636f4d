// The libraries, frameworks and servers.

import { blocks } from '../manual.js';

const GUIDE = 'docs/guides/building-an-agent.md';
const GUIDE_POLICY = blocks.find(({ page, kind }) => page === GUIDE && kind === 'yaml').text;
const LOOKED_UP = 'found order-7\nDone.\n';

export default [
  ...[
    { has: 'loadPolicyFile', prelude: 'guide' },
    { has: 'function approver', prelude: 'guide' },
    { has: 'function runAgent', prelude: 'guide' },
    { has: 'toolgate test', prepare: (box) => box.write({ 'work/policy.yaml': GUIDE_POLICY }) },
  ].map((scene) => ({ page: GUIDE, ...scene })),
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
