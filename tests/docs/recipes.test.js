// What the recipes claim in prose, beyond the few tests that each one shows.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadPolicy } from 'toolgate';
import { blocks } from './manual.js';

/** The verdict on the last command, after the others have succeeded. `has` picks the recipe. */
async function verdictOf(has, commands) {
  const recipe = blocks.find(({ page, text }) => page === 'docs/recipes.md' && text.includes(has));
  const session = loadPolicy(recipe.text).session({ workspace: '/workspace', localFiles: false });
  let outcome;
  for (const command of commands) {
    outcome = await session.run({ tool: 'Bash', args: { command } }, () => command);
  }
  return outcome.decision.code === 'no_approver' ? 'ask' : outcome.decision.decision;
}

/** For each recipe: the verdict, and the commands that lead to it. */
const CLAIMS = {
  'agent/*': [
    ['allow', 'git push -u origin agent/fix'],
    ['deny', 'git push origin main'],
    ['deny', 'git push origin agent/fix main'],
    ['deny', 'git push origin agent/fix:main'],
    ['deny', 'git push origin agent/fix:heads/main'],
    ['deny', 'git push origin agent/fix:refs/heads/master'],
    ['ask', 'git push origin agent/fix:refs/heads/production'],
    ['ask', 'git push origin agent/fix production'],
    ['ask', 'git push origin HEAD'],
    ['ask', 'git push --all'],
  ],
  'unless_after: tested': [
    ['ask', 'npm test', 'git push'],
    ['deny', 'npm test 2>&1 | tail -5', 'git push'],
    ['ask', 'set -o pipefail; npm test 2>&1 | tail -5', 'git push'],
    ['deny', 'npm test && git push'],
    ['deny', 'npm test', 'touch src/a.js', 'git push'],
    ['ask', 'npm test', 'touch test/a.js', 'git push'],
    ['ask', 'npm test', 'git pull', 'git push'],
  ],
  'private/**': [
    ['deny', 'rg plan'],
    ['allow', 'git diff'],
    ['allow', 'git log -p'],
  ],
  './.env.test': [['deny', 'cat api/.env.test']],
  'fetch(docs.rs)': [
    ['deny', 'git clone git@example.net:a'],
    ['allow', 'npm install'],
    ['allow', 'gh api user'],
  ],
  'allow_pause: false': [['ask', 'acme deploy']],
};

for (const [has, claims] of Object.entries(CLAIMS)) {
  for (const [verdict, ...commands] of claims) {
    test(`the recipe with \`${has}\`: ${commands.join(', then ')} is ${verdict}`, async () => {
      assert.equal(await verdictOf(has, commands), verdict);
    });
  }
}
