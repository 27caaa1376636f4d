import { expect, test } from './support.js';

test.beforeEach(({ app }) => app.openExample('Coding agent'));

test('opens on a verdict, with its part, stage and rule shown', async ({ app, page }) => {
  await app.expectVerdict('deny');
  await expect(app.problems).toHaveText(/^The policy loads(?!,)/);
  await expect(app.region('Verdict')).toContainText('Open a pull request instead.');
  await expect(app.region('Effects').locator('mark')).toHaveText('git push -f origin main');
  await expect(app.region('Effects').getByRole('listitem')).toContainText(['npm test', 'git push']);
  await expect(page.locator('.offending')).toHaveCount(1);
  const stages = app.region('Stages').locator('[data-decision]');
  await expect(stages).toHaveText([
    'allow',
    'allow',
    'allow',
    'deny',
    'allow',
    'allow',
    'allow',
    'ask',
  ]);
  await expect(page.locator('[aria-current=true]')).toContainText('Rules');
  await expect(app.lit).toContainText('run(git push --force)');
});

test('typing over the lit rule changes the verdict', async ({ app, page }) => {
  await app.region('Verdict').getByRole('button', { name: /^line/ }).click();
  await page.keyboard.insertText('run(git reset --hard)');
  await app.expectVerdict('ask');
  await expect(app.lit).toHaveText('  - run(git push)');
  await page.keyboard.press('ControlOrMeta+z');
  await app.expectVerdict('deny');
});

test('one click allows what asked', async ({ app, page }) => {
  await page.getByRole('button', { name: 'npm install left-pad' }).click();
  await app.expectVerdict('ask');
  await page.getByRole('button', { name: /^Allow run\(npm install/ }).click();
  await app.expectVerdict('allow');
  await expect(app.lit).toContainText('- run(npm install');
});

test('marks and lights count characters rightly after wide ones', async ({ app, page }) => {
  await app.setPolicy('tools: { sh: { runs: in.line } }\ndeny: ["run(🦀 é)", read(.env)]');
  await app.command.fill('echo "日本語 🦀" $(cat .env) done');
  await app.expectVerdict('deny');
  await expect(page.locator('mark')).toHaveText(/^(cat )?\.env$/);
  await expect(page.locator('.lit')).toHaveText('read(.env)');
});

test('takes a tool and arguments, and says what is wrong with them', async ({ app, page }) => {
  await app.tryTool('read_file', '{ "path": "src/../.env.local" }');
  await app.expectVerdict('deny');
  await expect(page.locator('.offending')).toContainText('/workspace/.env.local');
  for (const [args, message] of [
    ['{ path }', 'not JSON'],
    ['[1]', 'must be a JSON object'],
    ['{ "path": ".env", "path": "a" }', 'path'],
  ]) {
    await app.tryTool('read_file', args);
    await expect(page.getByRole('alert')).toContainText(message);
    await expect(app.region('Verdict')).toBeHidden();
  }
  await app.setPolicy('deny: [tool(crm/*)]');
  await app.tryTool('crm/erase', '');
  await app.expectVerdict('deny');
});

test('each example loads without warnings, passes its tests and shows its verdicts', async ({
  app,
  page,
}) => {
  for (const [label, verdicts] of [
    ['Support desk', ['ask', 'allow', 'deny', 'allow', 'deny']],
    ['Unattended agent', ['deny', 'allow', 'deny', 'ask']],
    ['Coding agent', ['deny', 'allow', 'ask', 'deny', 'allow']],
  ]) {
    await page.getByLabel('Open an example').selectOption({ label });
    await expect(page.locator('.samples .unseen')).toHaveText(verdicts.map((it) => `(${it})`));
    await expect(app.problems).toHaveText(/^The policy loads(?!,)/);
    await expect(app.tab('Tests')).toContainText('2/2');
  }
});

test('a rule of a shipped set lights the set’s name', async ({ app, page }) => {
  await app.setPolicy('tools: { bash: { runs: command } }\nuse: [destructive, secrets]');
  await app.command.fill('cat ~/.ssh/id_ed25519');
  await app.expectVerdict('deny');
  await expect(page.locator('.lit')).toHaveText('secrets');
});

test('each consequence is told beside the part that has it', async ({ app }) => {
  const parts = app.region('Effects').locator('.effects > li');
  const expectKinds = async (expected) => {
    const kindsOf = (rows) =>
      rows.map((row) => [
        `${row.querySelector('.kind').textContent} ${row.querySelector('.mono').textContent}`,
        ...[...row.querySelectorAll('[data-consequence]')].map((it) => it.dataset.consequence),
      ]);
    await expect.poll(() => parts.evaluateAll(kindsOf)).toEqual(expected);
  };
  await app.command.fill('git fetch; npm test; npm i -g x; git stash; git push; frobnicate');
  await expectKinds([
    ['run git fetch', 'query'],
    ['run npm test', 'build'],
    ['run npm i -g x', 'install', 'system'],
    ['run git stash', 'record'],
    ['run git push', 'share'],
    ['run frobnicate'],
  ]);
  await expect(parts.nth(4)).toContainText('does(share) shows work to others');

  await app.command.fill('mv src /tmp; printenv');
  await expectKinds([
    ['run mv src /tmp'],
    ['read /workspace/src'],
    ['write /workspace/src', 'destroy'],
    ['write /tmp'],
    ['run printenv', 'reveal'],
  ]);

  await app.setPolicy('extends: full-auto\ntools: { ship: { does: deploy, reads: folder } }');
  await app.tryTool('ship', '{ "folder": "dist" }');
  await expectKinds([['tool ship', 'deploy'], ['read /workspace/dist']]);
});
