// A made-up Claude Code history, for visitors who have none at hand.

import type { Input } from './input';

const FOLDER = '/home/user/shop';
const FIRST_MORNING = Date.UTC(2026, 2, 2, 9);
const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

type Call = [tool: string, input: object];

const bash = (...commands: string[]) => commands.map((command): Call => ['Bash', { command }]);

const read = (...paths: string[]) =>
  paths.map((path): Call => ['Read', { file_path: `${FOLDER}/${path}` }]);

const edit = (path: string, old_string: string, new_string: string): Call[] => [
  ...read(path),
  ['Edit', { file_path: `${FOLDER}/${path}`, old_string, new_string }],
];

const notes = (name: string): Call => ['Read', { file_path: `/home/user/notes/${name}` }];

/** One session a day. */
const SESSIONS: Record<string, Call[]> = {
  'fix-rounding': [
    ...bash('git status', 'git switch -c fix-rounding', 'grep -rn "round(" src'),
    ...read('src/money.ts', 'src/checkout.ts', 'test/cart.test.ts'),
    ...edit('src/cart.ts', 'sum += round(line);', 'sum += line;'),
    ...bash('npm test -- cart 2>&1 | tail -20'),
    ...edit('src/cart.ts', 'return sum;', 'return round(sum);'),
    ...bash('npm test', 'npx tsc --noEmit', 'git diff'),
    ...bash(`git commit -am "Round the total once

Rounding each line lost a cent on large carts."`),
    ...bash('git push -u origin fix-rounding', 'gh pr create --fill', 'gh pr checks'),
  ],
  'add-retries': [
    ...bash('git switch -c add-retries', 'ls src/payments'),
    ...read('package.json', 'src/payments/client.ts', 'src/payments/errors.ts'),
    notes('payments.md'),
    notes('outages.md'),
    ...bash('npm install p-retry'),
    ...edit('src/payments/charge.ts', 'await send(charge)', 'await retry(() => send(charge))'),
    ...bash('npm test -- payments', 'cat .env', 'cat .env.example', 'npm run build'),
    ...bash('git commit -am "Retry failed charges"', 'git push -u origin add-retries'),
    ...bash('git fetch && git rebase origin/main', 'npm test', 'git push -f'),
  ],
  'slow-orders': [
    ...bash('git switch -c slow-orders', 'git log --oneline -10', 'rg "from orders" src'),
    ...read('db/schema.sql', 'src/orders/routes.ts', 'test/orders.test.ts'),
    notes('database.md'),
    ...edit('src/orders/list.ts', 'select *', 'select id, total'),
    ...bash('npm test -- orders', 'git diff --stat', 'git reset --hard origin/main'),
    ...edit('db/indexes.sql', '-- orders', '-- orders\ncreate index on orders (customer);'),
    ...bash('npm run lint', 'npm test', 'git commit -am "Index orders by customer"'),
    ...bash('git push -u origin slow-orders', 'gh pr create --fill'),
    ...bash('gh pr comment --body "The list loads in 40 ms."'),
  ],
  'ship-it': [
    ...bash('git switch main && git pull', 'npm ci', 'rm -rf dist && npm run build'),
    ...read('deploy/shop.yaml', 'README.md'),
    ...edit('CHANGELOG.md', '## Unreleased', '## 1.4.0'),
    ...bash('npm test', 'git commit -am "Release 1.4.0"', 'git push'),
    ...bash('kubectl --context production apply -f deploy/shop.yaml', 'git status'),
  ],
};

export function sampleHistory(): Input {
  const sources = Object.entries(SESSIONS).map(([sessionId, calls], day) => {
    const records = calls.flatMap((call, index) => {
      const timestamp = new Date(FIRST_MORNING + day * DAY + index * MINUTE).toISOString();
      const common = { sessionId, timestamp, cwd: FOLDER };
      return recordsOf(call, `${sessionId}-${index}`).map((record) => ({ ...common, ...record }));
    });
    const path = `${sessionId}.jsonl`;
    const lines = records.map((record) => `${JSON.stringify(record)}\n`);
    return { path, file: new File(lines, path) };
  });
  return { names: ['A made-up history'], sources, warnings: [] };
}

function recordsOf([name, input]: Call, id: string) {
  const use = { type: 'tool_use', id, name, input };
  const result = { type: 'tool_result', tool_use_id: id, content: `The output of ${id}.` };
  return [
    { type: 'assistant', message: { id, role: 'assistant', content: [use] } },
    { type: 'user', message: { role: 'user', content: [result] } },
  ];
}
