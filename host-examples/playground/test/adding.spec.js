// The buttons in Try that add to the policy.

import { expect, test } from './support.js';

const SHELL = 'tools: { bash: { runs: command } }\n';
const added = (app) => app.region('Verdict').getByRole('button', { name: /the tests$/ });

test('a call is said to be in the tests only while it is there', async ({ app }) => {
  await app.command.fill('ls');
  for (const takeAway of [
    () => app.editor.press('ControlOrMeta+z'),
    () => app.edit('command: ls }', 'command: pwd }'),
    () => app.openExample('Unattended agent').then(() => app.command.fill('ls')),
    () => app.setPolicy('tests: ['),
  ]) {
    await app.button('Add as a test').click();
    await expect(added(app)).toBeVisible();
    await takeAway();
    // An undo is followed by another edit, so the text is never what it was before the click.
    await app.editor.press('ControlOrMeta+End');
    await app.page.keyboard.type(' ');
    await expect(added(app)).toBeHidden();
  }
  await expect(app.button('Add as a test')).toBeDisabled();
});

test('a test is not added twice, however it is written', async ({ app, page }) => {
  await app.setPolicy(SHELL);
  await app.command.fill('make');
  await app.button('Add as a test').dblclick();
  await app.command.fill('make all');
  await app.button('Add as a test').click();
  await app.command.fill('make');
  await page.reload();
  await added(app).click({ force: true });
  await expect(app.tab('Tests')).toContainText('2/2');

  await app.setPolicy(`tests:
  - name: written by hand
    expect: ask
    args: { b: [1, "two"], 'a': 9007199254740993 }
    tool: erase
    server: crm
  - { tool: erase, context: { interactive: true }, expect: ask }`);
  for (const [tool, args, isThere] of [
    ['crm/erase', '{"a": 9007199254740993, "b": [1, "two"]}', true],
    ['crm/erase', '{"a": 9007199254740992, "b": [1, "two"]}', false],
    ['erase', '{"a": 9007199254740993, "b": [1, "two"]}', false],
    ['erase', '', false],
  ]) {
    await app.tryTool(tool, args);
    await expect(isThere ? added(app) : app.button('Add as a test'), args).toBeVisible();
  }
});

test('the rules that one click allows go with one undo, and the typing before them stays', async ({
  app,
}) => {
  const policy = `${SHELL}allow:\n  - read(**) # ab`;
  await app.command.fill('make && cargo build');
  // The editor joins neighbouring edits that come soon after each other.
  await app.page.clock.setFixedTime(Date.now());
  await app.setPolicy(policy.slice(0, -1));
  await app.page.keyboard.type('b');
  const allow = app.region('Verdict').getByRole('button', { name: /^Allow run\(make.*cargo/ });
  await allow.click();
  await app.expectVerdict('allow');
  await app.editor.press('ControlOrMeta+z');
  await expect(allow).toBeVisible();
  expect(await app.policy()).toBe(policy);
});

test('an addition that would break the policy is refused, with the cause', async ({ app }) => {
  await app.setPolicy(SHELL);
  await app.tryTool('erase', '{ "id": 123456789012345678901234567890 }');
  await app.button('Add as a test').click();
  await expect(app.region('Notices')).toContainText('no number too large');
  await expect(added(app)).toBeHidden();
  expect(await app.policy()).toBe(SHELL);
});
