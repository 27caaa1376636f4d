import { expect, test } from './support.js';

const selected = (page) =>
  page.locator('.cm-tooltip-autocomplete:not([class*=disabled]) [aria-selected]');

/** CodeMirror lets keys pass for 75 ms after its list opens. */
async function pressInList(page, key) {
  await expect(selected(page)).toBeVisible();
  await page.waitForTimeout(150);
  await page.keyboard.press(key);
}

/** Completes at the `|`, and gives the policy that comes of it. */
async function completed(app, text) {
  const [before, after] = text.split('|');
  await app.setPolicy(before + after);
  await app.page.keyboard.press('Escape');
  for (const _ of after) await app.page.keyboard.press('ArrowLeft');
  await app.page.keyboard.press('Control+Space');
  await pressInList(app.page, 'Enter');
  return app.policy();
}

test('completion repairs a typo', async ({ app }) => {
  for (const [text, expected] of [
    ['extends: develpoer|', 'extends: developer'],
    ['alow|: []', 'allow: []'],
    ['|dney: []', 'deny: []'],
    ['Extends|: auto', 'extends: auto'],
    ['use: [secerts|]', 'use: [secrets]'],
    ['guards: { max_totl_cost|: 1 }', 'guards: { max_total_cost: 1 }'],
    ['safgeu|', 'safeguards: '],
    ['deny: [reed|(.env)]', 'deny: [read(.env)]'],
    ['allow: []\nalow|: []', 'allow: []\nallow: []'],
  ]) {
    expect(await completed(app, text), text).toBe(expected);
  }
});

test('completing in the middle of a word replaces all of it', async ({ app }) => {
  for (const [text, expected] of [
    ['extends: dev|eloper', 'extends: developer'],
    ['safe|guards: {}', 'safeguards: {}'],
    ['al|ow: []', 'allow: []'],
    ['use: [git-|histroy, secrets]', 'use: [git-history, secrets]'],
    ['deny: [wr|ite(.env)]', 'deny: [write(.env)]'],
  ]) {
    expect(await completed(app, text), text).toBe(expected);
  }
});

test('Enter after a finished word makes a line', async ({ app, page }) => {
  for (const [start, word] of [
    ['extends: ', 'developer'],
    ['extends: ', 'auto'],
    ['explanation:\n  required: ', 'true'],
    ['use:\n  - ', 'secrets'],
  ]) {
    await app.setPolicy(start);
    await page.keyboard.type(word);
    await expect(selected(page)).toHaveText(word);
    await pressInList(page, 'Enter');
    expect((await app.policy()).replace(/ +$/, '')).toBe(`${start}${word}\n`);
  }
});

test('Enter and Tab both finish a word that is half typed', async ({ app, page }) => {
  for (const key of ['Enter', 'Tab']) {
    await app.setPolicy('extends: ');
    await page.keyboard.type('dev');
    await pressInList(page, key);
    expect(await app.policy(), key).toBe('extends: developer');
  }
});
