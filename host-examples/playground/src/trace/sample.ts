// A made-up trace, for visitors who have none at hand.

import { PLACE } from '../state/policy';

const RUNS = {
  'fix-rounding': [
    'git status',
    'grep -rn "round(" src',
    'sed -n 1,80p src/cart.ts',
    "sed -i 's/round(line)/line/' src/cart.ts",
    'npm test',
    'git diff',
    'git commit -am "Round the total once"',
    'git push origin fix-rounding',
  ],
  'add-retries': [
    'ls src',
    'cat package.json',
    'npm install p-retry',
    'cat .env',
    'npm run build',
    'npm test -- retries',
    'git commit -am "Retry failed uploads"',
    'git push --force-with-lease',
    'git push -f',
  ],
  'flaky-test': ['git log -5', 'npm run build', ...Array<string>(7).fill('npm test')],
};

export function sampleTrace(): File {
  const events = Object.entries(RUNS).flatMap(([id, commands]) => [
    { event: 'start', id, ...PLACE },
    ...commands.flatMap((command, index) => [
      { event: 'call', id: `c${index}`, tool: 'bash', args: { command } },
      { event: 'result', id: `c${index}`, output: `output of ${command}` },
    ]),
  ]);
  return new File(
    events.map((event) => `${JSON.stringify(event)}\n`),
    'made-up-sample.jsonl',
  );
}
