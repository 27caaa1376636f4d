import { expect, test } from './support.js';

test('a first visit opens on the developer profile, with an allow, an ask and a deny', async ({
  app,
  page,
}) => {
  const policy = await app.policy();
  expect(policy).toMatch(/^extends: developer$/m);
  expect(policy).not.toContain('max_total_cost');
  await expect(app.problems).toHaveText(/^The policy loads(?!,)/);
  await expect(app.tab('Tests')).toContainText('3/3');
  await expect(page.locator('.samples .unseen')).toHaveText(
    ['deny', 'allow', 'ask', 'ask', 'deny', 'allow'].map((verdict) => `(${verdict})`),
  );
  await app.expectVerdict('deny');
  await expect(app.lit).toContainText('run(npm publish)');
});

test('each rule of the first example changes a verdict of the profile', async ({ app }) => {
  for (const [command, verdict] of [
    ['gh pr create --fill', 'allow'],
    ['npm publish', 'deny'],
  ]) {
    await app.command.fill(command);
    await app.expectVerdict(verdict);
  }
  await app.setPolicy('extends: developer\ntools: { bash: { runs: command } }');
  for (const command of ['gh pr create --fill', 'npm publish']) {
    await app.command.fill(command);
    await app.expectVerdict('ask');
  }
});

test('the budget is spent under the first example, which has no cap of its own', async ({
  app,
  page,
}) => {
  await app.watch('Spent budget');
  await expect(page.locator('[data-meter="Cost"]')).toContainText('2.22 of 2');
  await expect(app.button('Raise the budget to 5')).toBeVisible();
});
