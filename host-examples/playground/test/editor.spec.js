import { expect, test } from './support.js';

test('underlines errors and warnings, and keeps the last good answers', async ({ app, page }) => {
  await app.editor.press('ControlOrMeta+End');
  await page.keyboard.type('alow: []');
  await expect(page.locator('.cm-lintRange-error')).toHaveText('alow');
  await expect(app.problems).toContainText('Does not load: 1 error');
  await expect(app.problems.locator('.hint')).toContainText('allow');
  await expect(page.getByText('last version that loaded')).toBeVisible();
  await app.expectVerdict('deny');
  await expect(app.lit).toBeHidden();
  await page.locator('.cm-lintRange-error').hover();
  await expect(page.locator('.cm-diagnostic')).toContainText('alow');

  await app.setPolicy('name: a\nextends: base.yaml');
  await expect(page.locator('.cm-lintRange-error')).toHaveText('base.yaml');

  await app.setPolicy('guards: { tool_denylist: [bash] }');
  await expect(page.locator('.cm-lintRange-warning').first()).toBeVisible();
  await expect(app.problems).toContainText('The policy loads, with 1 warning');
  await expect(page.getByText('last version that loaded')).toBeHidden();
});

test('a broken policy comes back after a reload, with no verdict', async ({ app, page }) => {
  await app.setPolicy('deny: [');
  await page.reload();
  await expect(app.editor).toHaveText('deny: [');
  await expect(app.panel).toContainText('does not load');
  await expect(page.locator('[data-decision]')).toHaveCount(0);
});

test('completes keys and values from the schema', async ({ app, page }) => {
  const options = page.locator('.cm-completionLabel');
  for (const [text, expected] of [
    ['safeg', ['safeguards']],
    ['guards:\n  max_total_cost: 1\n  max_total', ['max_total_tokens']],
    ['approval:\n  risk_threshold: ', ['critical', 'high', 'low', 'medium']],
    ['extends: ', ['auto', 'cautious', 'developer', 'full-auto', 'manual', 'trusted']],
    ['use: [claude-', ['claude-code']],
    ['tools:\n  sh: { fet', ['fetches']],
    ['deny:\n  - wri', ['write(…)']],
    ['deny:\n  - match: run(ls)\n    unless_', ['unless_after']],
    ['ask:\n  - { match: tool(a), when: { n: { gt', ['gt', 'gte']],
    ['explanation: { required: ', ['false', 'true']],
  ]) {
    await app.setPolicy(text);
    await page.keyboard.press('Control+Space');
    await expect(options, text).toHaveText(expected);
    await page.keyboard.press('Escape');
  }

  await app.setPolicy('name: a\n');
  await page.keyboard.type('safeg');
  await expect(page.locator('.cm-completionInfo')).toContainText('Bounds on runaways');
  await options.click();
  expect(await app.policy()).toBe('name: a\nsafeguards: ');
});

const EVERY_ERROR = `name: many
allow:
  - reed(src/**)
  - run(ls
ask: [fetch(), nope]
deny:
  - wirte(.env)
  - tool(
`;

test('every error is in sight at once, each at its place', async ({ app, page }) => {
  await app.setPolicy(EVERY_ERROR);
  const places = ['reed(src/**)', 'run(ls', 'fetch()', 'nope', 'wirte(.env)', 'tool('];
  await expect(app.problems).toContainText('Does not load: 6 errors');
  await expect(page.locator('.cm-lintRange-error')).toHaveText(places);
  const rows = app.problems.getByRole('listitem');
  await expect(rows.getByRole('button')).toHaveText([3, 4, 5, 5, 7, 8].map((n) => `line ${n}`));
  const list = app.problems.getByRole('list');
  expect(await list.evaluate((box) => box.scrollHeight - box.clientHeight)).toBe(0);
});

test('two misspelt keys and a bad pattern are all shown, each with its hint', async ({
  app,
  page,
}) => {
  await app.setPolicy('alow: []\ndeny: [reed(.env)]\nsafeguards:\n  max_childern: 3\n');
  await expect(app.problems).toContainText('Does not load: 3 errors');
  await expect(page.locator('.cm-lintRange-error')).toHaveText([
    'alow',
    'reed(.env)',
    'max_childern',
  ]);
  await expect(app.problems.locator('.hint')).toContainText(['allow', 'read', 'max_children']);
  await app.problems.getByRole('button', { name: 'line 4' }).click();
  await page.keyboard.insertText('max_children');
  await expect(app.problems).toContainText('Does not load: 2 errors');
});

test('tests run live, and name their line', async ({ app, page }) => {
  await app.openExample('Coding agent');
  await app.tab('Tests').click();
  await expect(app.panel).toContainText('2 of 2 tests passed');
  await app.edit('  - read(.env*)\n', '');
  await expect(app.tab('Tests')).toContainText('1/2');
  const failed = page.locator('[data-passed=false]');
  await expect(failed).toContainText('expected decision deny, got allow');
  await failed.getByRole('button').click();
  await expect(app.editor).toBeFocused();
});

test('the call that was tried is added as a test, however the policy is written', async ({
  app,
}) => {
  const shell = 'tools: { bash: { runs: command } }';
  const old = '{ tool: x, expect: ask }';
  const cases = [
    [`${shell} # kept`, '1/1'],
    [`tests:\n${shell}\n`, '1/1'],
    [`tests: # kept\n${shell}\n`, '1/1'],
    [`tests: [] # kept\n${shell}`, '1/1'],
    [`tests: [${old},]\n${shell}`, '2/2'],
    [`tests:\n- ${old} # kept\n\n# kept\n${shell}`, '2/2'],
    [`${shell}\ntests:\n    - tool: x\n      expect: ask`, '2/2'],
    ['{ "tools": { "bash": { "runs": "command" } } }', '1/1'],
    ['# kept', '1/1'],
  ];
  for (const [index, [policy, tally]] of cases.entries()) {
    await app.setPolicy(policy);
    await app.command.fill(`echo "a: b" # {${index}}, \u2028'c'\nls`);
    await app.button('Add as a test').click();
    await expect(app.tab('Tests'), policy).toContainText(tally);
    await expect(app.problems, policy).toContainText('The policy loads');
    const edited = await app.policy();
    expect(edited.split('# kept').length).toBe(policy.split('# kept').length);
    expect(edited).toContain(`"echo \\"a: b\\" # {${index}}, \\u2028'c'\\nls"`);
    if (policy.startsWith('{')) expect(JSON.parse(edited).tests).toHaveLength(1);
  }
});
