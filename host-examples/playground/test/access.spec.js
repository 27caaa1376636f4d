import axe from 'axe-core';
import { metered } from './replay.js';
import { expect, test } from './support.js';

const SCREENS = {
  light: { colorScheme: 'light' },
  dark: { colorScheme: 'dark' },
  phone: { colorScheme: 'light', viewport: { width: 360, height: 740 }, hasTouch: true },
};

for (const [name, screen] of Object.entries(SCREENS)) {
  test.describe(name, () => {
    test.use(screen);

    test('axe finds no fault in any view, and nothing overflows', async ({ app, page }) => {
      await page.evaluate(axe.source);
      const passed = [];
      const audit = async (view) => {
        const { violations, passes } = await page.evaluate(() =>
          window.axe.run({ resultTypes: ['violations'] }),
        );
        passed.push(...passes.map(({ id }) => id));
        const faults = violations.flatMap(({ id, nodes }) =>
          nodes.map(({ target }) => `${id}: ${target}`),
        );
        expect.soft(faults, view).toEqual([]);
        const overflows = (box) => box.scrollWidth > box.clientWidth;
        expect.soft(await page.locator('html').evaluate(overflows), view).toBe(false);
        expect.soft(await app.panel.evaluate(overflows), view).toBe(false);
      };
      await audit('a call');
      await app.watch('Stuck loop');
      await audit('a stop');
      await app.watch('Untrusted mail');
      await audit('an ask');
      await app.tab('Replay').click();
      await audit('no trace');
      await app.button('Try a sample').click();
      await app.edit('run(npm publish)', 'run(npm test)');
      await expect(page.locator('.was').first()).toBeVisible();
      await audit('a trace');
      await app.panel.locator('summary', { hasText: 'Round the total once' }).click();
      await expect(app.panel.getByRole('definition').first()).toBeVisible();
      await audit('an open row');
      await app.button('Close').click();
      await app.openTrace('notes.txt', 'No call is in here.\n');
      await expect(page.getByRole('alert')).toBeVisible();
      await audit('no call');
      await app.button('Close').click();
      await app.edit('safeguards:', 'guards: { max_total_cost: 2 }\nsafeguards:');
      await app.openTrace('gaps.jsonl', `{oops\n${metered('big', 'terminal')}`);
      await expect(app.button('Add the price')).toBeEnabled();
      await audit('gaps and a warning');
      await app.tab('Tests').click();
      await app.edit('extends', 'extend');
      await audit('a failed test and an error');
      await app.button('Drafts').click();
      await expect(app.button('Restore').first()).toBeVisible();
      await audit('earlier drafts');
      await app.button('Close').click();
      await app.button('Use in code').click();
      await audit('a dialog');
      expect(passed).toContain('color-contrast');
    });
  });
}

test('follows the system theme until it is switched', async ({ app, page, browserName }) => {
  test.skip(browserName === 'firefox', 'Firefox’s protocol cannot emulate a colour scheme.');
  const [light, dark] = ['rgb(243, 244, 247)', 'rgb(11, 13, 18)'];
  const body = page.locator('body');
  await expect(body).toHaveCSS('background-color', light);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(body).toHaveCSS('background-color', dark);
  await app.button('Switch between light and dark').click();
  await page.reload();
  await expect(body).toHaveCSS('background-color', light);
});

test('the keyboard alone tries a call and answers an ask', async ({ app, page }) => {
  const { keyboard } = page;
  const tabTo = async (target, key = 'Tab') => {
    const isThere = () => target.evaluate((element) => element === document.activeElement);
    for (let presses = 0; presses < 20 && !(await isThere()); presses++) await keyboard.press(key);
    await expect(target).toBeFocused();
  };
  await tabTo(app.button('Share'));
  await keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toBeVisible();
  await keyboard.press('Escape');
  await tabTo(app.editor);
  await tabTo(app.command);
  await keyboard.press('ControlOrMeta+a');
  await keyboard.type('ls');
  await app.expectVerdict('allow');

  await tabTo(app.tab('Try'), 'Shift+Tab');
  await keyboard.press('ArrowRight');
  await tabTo(page.getByRole('radio', { name: 'Stuck loop' }));
  await keyboard.press('ArrowLeft');
  await tabTo(app.button('To the end'));
  await keyboard.press('Enter');
  await tabTo(app.button('Refuse'));
  await keyboard.press('Space');
  await expect(page.locator('[data-code=refused]')).toBeVisible();
  await expect(app.button('Play')).toBeFocused();
});
