import { expect, jsonLines, run, test } from './support.js';

const MARKUP = '<img id=injected src=x onerror=alert(1)>';

test('text from a link, policy, call or trace stays text', async ({ app, page }) => {
  const quoted = JSON.stringify(MARKUP);
  await app.setPolicy(`tools: { bash: { runs: command } }
deny: [{ match: [run(echo), run(npm test)], reason: ${quoted} }]
tests: [{ name: ${quoted}, tool: x, expect: ask }]`);
  await app.command.fill(`echo '${MARKUP}' \u202egnp.exe`);
  await page.goto(await app.link());
  await expect(app.region('Notices')).toContainText('came from a link');
  const expectText = async (place) => {
    await expect(place).toContainText(MARKUP);
    await expect(page.locator('#injected')).toHaveCount(0);
  };

  await expectText(app.region('Verdict'));
  await expectText(page.locator('mark'));
  await expect(page.locator('mark')).toContainText('⟨U+202E⟩gnp.exe');
  await app.watch('Stuck loop');
  await expectText(page.getByRole('log'));
  await app.tab('Tests').click();
  await expectText(app.panel);
  await app.openTrace(MARKUP, jsonLines(run(MARKUP, [`cat '${MARKUP}'`])));
  await expectText(app.region('Calls'));
  await expectText(app.panel.getByRole('heading', { level: 3 }));
  await app.setPolicy(`${quoted}: 1`);
  await expectText(app.problems);
  await page.locator('.cm-lintRange-error').first().hover();
  await expectText(page.locator('.cm-diagnostic'));
  await app.button('Drafts').click();
  await expectText(page.getByRole('dialog'));
});

test('a command’s own backticks stay in the reason', async ({ app }) => {
  await app.setPolicy('tools: { bash: { runs: command } }\ndeny: [read(/etc/**)]');
  await app.command.fill('cat /etc/hosts');
  await expect(app.region('Verdict').locator('code')).toHaveText(['/etc/hosts', 'read(/etc/**)']);
  for (const path of ['/etc/`date`', '/etc/a`b`c', '/etc/a `./b` c', '/etc/a`b']) {
    await app.command.fill(`cat '${path}'`);
    await expect(app.region('Verdict')).toContainText(path);
  }
});
