import { expect, test } from './support.js';

const steps = (page) => page.getByRole('log').getByRole('listitem');
const coded = (page, code) => page.locator(`[data-code=${code}]`);
const meter = (page, name) => page.locator(`[data-meter="${name}"]`);

test('steps, plays, pauses and restarts', async ({ app, page }) => {
  await page.clock.install();
  await app.tab('Watch').click();
  await page.clock.pauseAt(Date.now() + 60_000);
  await app.button('Step').click();
  await expect(steps(page)).toHaveCount(1);
  await app.button('Play').click();
  await page.clock.runFor(100);
  await expect(steps(page)).toHaveCount(2);
  await page.clock.runFor(700);
  await expect(steps(page)).toHaveCount(3);
  await app.button('Pause').click();
  await page.clock.runFor(100);
  await page.clock.runFor(5000);
  await expect(steps(page)).toHaveCount(3);
  await app.button('Restart').click();
  await expect(steps(page)).toHaveCount(0);
});

test('the stuck loop is stopped where the policy says', async ({ app, page }) => {
  await app.watch('Stuck loop');
  await expect(steps(page).locator('[data-decision]')).toHaveText([
    ...Array(5).fill('allow'),
    'stop',
  ]);
  await expect(page.locator('.timeline .warning').first()).toBeVisible();
  await expect(app.lit).toContainText('repeat_call_limit: 4');
  await app.edit('repeat_call_limit: 4', 'repeat_call_limit: 6');
  await expect(steps(page)).toHaveCount(8);
  await app.edit('repeat_call_limit: 6', 'repeat_call_limit: null');
  await expect(app.panel).toContainText('The agent finished.');
});

test('the spawn explosion and endless delegation are cut short', async ({ app, page }) => {
  await app.watch('Spawn explosion');
  await expect(coded(page, 'spawn_limit')).toHaveCount(2);
  await expect(page.locator('[data-agent=root] > ul > li')).toHaveCount(8);
  await expect(meter(page, 'Children')).toContainText('8 of 8');

  await app.watch('Endless delegation');
  await expect(coded(page, 'depth_limit')).toContainText('delegate-7');
  await expect(page.locator('[data-agent=delegate-5] [data-agent=delegate-6]')).toContainText(
    'ended',
  );
});

test('the oversized turn is stopped, and a smaller one goes ahead', async ({ app, page }) => {
  await app.watch('Oversized turn');
  await expect(steps(page).locator('[data-decision]')).toHaveText([
    'allow',
    'allow',
    'stop',
    'allow',
  ]);
  await expect(coded(page, 'per_turn_input_exceeded')).toContainText('1,250,000');
  await expect(meter(page, 'Turn input')).toContainText('24,000 of 1,000,000');
});

test('an explanation is forced, unless that layer is off', async ({ app, page }) => {
  await app.watch('Forced explanation');
  await expect(steps(page).nth(2).locator('[data-decision=deny]')).toBeVisible();
  await expect(steps(page).nth(3)).toContainText('Tools are withheld');
  await page.getByLabel('Layer this over your policy').uncheck();
  await expect(steps(page).locator('[data-decision=deny]')).toHaveCount(0);
});

test('a spent budget stops the agent, unless it is raised', async ({ app, page }) => {
  await app.openExample('Coding agent');
  await app.watch('Spent budget');
  await expect(meter(page, 'Cost')).toContainText('2.22 of 2');
  await expect(app.lit).toContainText('max_total_cost');
  await app.button('Refuse').click();
  await expect(steps(page).last().locator('[data-decision=stop]')).toBeVisible();

  await app.button('Restart').click();
  await app.button('To the end').click();
  await app.button('Raise the budget to 5').click();
  await app.button('To the end').click();
  await expect(meter(page, 'Cost')).toContainText('4.64 of 5');
  await expect(app.panel).toContainText('The agent finished.');
});

test('mail after untrusted input asks, and the answer decides', async ({ app, page }) => {
  await app.watch('Untrusted mail');
  await expect(steps(page).filter({ hasText: 'team@' }).locator('[data-decision]')).toHaveText(
    'allow',
  );
  await expect(coded(page, 'ask_rule')).toContainText('audit@example.net');
  await expect(app.region('Marks and grants')).toContainText('mark untrusted');
  for (const [answer, ending] of [
    ['Refuse', 'not allowed to send'],
    ['Approve', 'The list is sent'],
  ]) {
    await app.button('Restart').click();
    await app.button('To the end').click();
    await app.button(answer).click();
    await app.button('Step').click();
    await expect(steps(page).last()).toContainText(ending);
  }
});

test('a remembered approval spares the next ask', async ({ app, page }) => {
  await app.openExample('Coding agent');
  await app.edit('  - run(npm test *)\n', '');
  await app.watch('Stuck loop');
  await page.getByRole('button', { name: /^Always allow run\(npm test/ }).click();
  await app.button('To the end').click();
  await expect(coded(page, 'grant')).toHaveCount(3);
  await expect(app.region('Marks and grants')).toContainText('grant run(npm test');
});

test('an agent whose turn was stopped makes no call', async ({ app, page }) => {
  const verdicts = steps(page).locator('[data-decision]');
  await app.setPolicy('extends: full-auto\nsafeguards: { per_turn_input_max: 50000 }');
  await app.watch('Spent budget');
  await expect(steps(page).last()).toContainText('60,000 input tokens');
  await expect(verdicts).toHaveText([...Array(4).fill('allow'), 'stop']);
  await expect(app.panel).toContainText('The gate halted the agent.');

  await app.edit('50000', '1000');
  for (const scenario of [
    'Stuck loop',
    'Spawn explosion',
    'Oversized turn',
    'Forced explanation',
    'Untrusted mail',
  ]) {
    await app.watch(scenario);
    await expect(verdicts, scenario).toHaveText(['stop']);
  }
  await app.watch('Endless delegation');
  await expect(steps(page).locator('[data-decision=stop]')).toHaveCount(1);
  await expect(verdicts.last()).toHaveText('stop');
});

test('a turn whose tools were withheld makes no call', async ({ app, page }) => {
  await app.setPolicy('extends: full-auto\nexplanation: { required: true }');
  await app.watch('Spent budget');
  const afterWithheld = page.locator('.timeline li:has-text("Tools are withheld") + li');
  await expect(afterWithheld.first()).toBeVisible();
  await expect(afterWithheld.and(page.locator('[data-kind=call]'))).toHaveCount(0);
});
