import { expect, test } from './support.js';

const FILLER = `# ${'A remark that is long enough to wrap. '.repeat(4)}\n`.repeat(150);
const LONG = `tools: { bash: { runs: command } }
ask: [run(make)]
${FILLER}deny: [run(npm publish)]
${FILLER}`;

const scrollTop = (page) => page.locator('.cm-scroller').evaluate((box) => box.scrollTop);
const twoFrames = (page) =>
  page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );

/** Within the editor's box, wherever on the page that is. */
async function expectInEditor(page, selector, text) {
  await expect(page.locator(selector)).toContainText(text);
  await page.evaluate(() => document.fonts.ready.then(() => {}));
  const isInside = (place) => {
    const inner = place.getBoundingClientRect();
    const outer = place.closest('.cm-scroller').getBoundingClientRect();
    return inner.top >= outer.top && inner.bottom <= outer.bottom;
  };
  await expect.poll(() => page.locator(selector).evaluate(isInside)).toBe(true);
}

test('the lit rule is in view on load, and when another rule decides', async ({ app, page }) => {
  await app.setPolicy(LONG);
  await page.reload();
  await expectInEditor(page, '.lit-line', 'run(npm publish)');
  await app.command.fill('make');
  await expectInEditor(page, '.lit-line', 'run(make)');
  await app.command.fill('npm publish');
  await expectInEditor(page, '.lit-line', 'run(npm publish)');
});

test('a policy that does not load opens on its first error', async ({ app, page }) => {
  await app.setPolicy(LONG.replace('run(npm publish)', 'reed(x)'));
  await page.reload();
  await expectInEditor(page, '.cm-lintRange-error', 'reed(x)');
});

test('the editor does not scroll under someone who is typing', async ({ app, page }) => {
  await app.setPolicy(LONG);
  await app.editor.press('ControlOrMeta+Home');
  await page.keyboard.type('name: mine');
  await page.keyboard.press('Enter');
  await expect(app.region('Verdict')).toContainText('line 154');
  await twoFrames(page);
  expect(await scrollTop(page)).toBeLessThan(20);
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 360, height: 500 } });

  test('the editor scrolls to the lit rule, and the page stays', async ({ app, page }) => {
    await expectInEditor(page, '.lit-line', 'run(npm publish)');
    expect(await page.evaluate(() => scrollY)).toBe(0);

    await app.command.fill('git push');
    await page.locator('.cm-scroller').evaluate((box) => box.scrollTo(0, 0));
    await app.command.evaluate((field) => field.scrollIntoView());
    const settled = await page.evaluate(() => scrollY);
    expect(settled).toBeGreaterThan(300);
    await page.keyboard.press('ControlOrMeta+a');
    await page.keyboard.insertText('npm publish');
    await expectInEditor(page, '.lit-line', 'run(npm publish)');
    expect(await page.evaluate(() => scrollY)).toBe(settled);
  });
});
