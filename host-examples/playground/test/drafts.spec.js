import { expect, test } from './support.js';

const [FIRST, SECOND] = ['name: first # é 🦀', 'name: second # too'];

/** Another tab of the same browser. */
async function openTab(app, address) {
  const page = await app.page.context().newPage();
  await page.goto(address);
  const tab = new app.constructor(page);
  await expect(tab.panel).toBeVisible();
  return tab;
}

const rows = (app) => app.page.getByRole('dialog').getByRole('listitem');

async function earlierPolicies(app) {
  await app.button('Drafts').click();
  await expect(app.page.getByRole('dialog')).toBeVisible();
  const fields = rows(app).getByRole('textbox');
  const policies = await fields.evaluateAll((all) => all.map(({ value }) => value));
  await app.button('Close').click();
  return policies;
}

async function restoreLatest(app) {
  await app.button('Drafts').click();
  await app.button('Restore').first().click();
}

/** Each tab has its own copy of local storage, which a write in another reaches a moment later. */
async function switchTabs({ from, to }) {
  const stored = ({ page }) => page.evaluate(() => ({ ...localStorage }));
  await to.page.bringToFront();
  await expect(async () => expect(await stored(to)).toEqual(await stored(from))).toPass();
}

async function typeAtEnd(app, text) {
  await app.editor.press('ControlOrMeta+End');
  await app.page.keyboard.type(text);
}

test('a click in an older tab leaves the draft of the other alone', async ({ app, site }) => {
  const newer = await openTab(app, site);
  await newer.setPolicy(FIRST);
  await newer.command.fill('make all');
  await switchTabs({ from: newer, to: app });
  await newer.page.close();
  await app.page.getByRole('button', { name: 'terraform destroy' }).click();
  await app.tab('Tests').click();

  const third = await openTab(app, site);
  await expect(third.editor).toHaveText(FIRST);
  await expect(third.command).toHaveValue('make all');
  await third.page.close();
  await expect(app.region('Notices')).toContainText('Another tab has saved a different policy');
  await app.button('Open it here').click();
  await expect(app.editor).toHaveText(FIRST);
  await expect(app.region('Notices')).not.toContainText('Another tab');
});

test('two tabs that edit in turn keep both texts, and no half-typed ones', async ({
  app,
  site,
}) => {
  const other = await openTab(app, site);
  await other.setPolicy(SECOND);
  await switchTabs({ from: other, to: app });
  await app.setPolicy(FIRST);
  for (const word of [' a', ' b']) {
    await switchTabs({ from: app, to: other });
    await typeAtEnd(other, word);
    await expect(app.region('Notices')).toContainText('Another tab');
    await switchTabs({ from: other, to: app });
    await typeAtEnd(app, word);
    await expect(other.region('Notices')).toContainText('Another tab');
  }
  await switchTabs({ from: app, to: other });
  await other.command.fill('typed in the older tab');
  await other.page.reload();
  await expect(other.editor).toHaveText(`${SECOND} a b`);
  await switchTabs({ from: other, to: app });
  await other.page.close();

  const third = await openTab(app, site);
  await expect(third.editor).toHaveText(`${FIRST} a b`);
  expect(await earlierPolicies(third)).toEqual([`${SECOND} a b`]);
  await restoreLatest(third);
  await expect(third.command).toHaveValue('typed in the older tab');
  expect(await earlierPolicies(third)).toEqual([`${FIRST} a b`]);
});

test('opening an example can be undone after a reload', async ({ app, page }) => {
  await app.setPolicy(FIRST);
  await app.command.fill('make all');
  await app.openExample('Support desk');
  await expect(app.region('Notices')).toContainText('kept under Drafts');
  await page.reload();
  await expect(app.editor).toContainText('refund');
  await restoreLatest(app);
  await expect(app.editor).toHaveText(FIRST);
  await expect(app.command).toHaveValue('make all');
  await expect(app.button('Drafts')).toBeFocused();
});

test('Undo keeps what was typed since the example opened', async ({ app }) => {
  await app.setPolicy(FIRST);
  await app.openExample('Support desk');
  await typeAtEnd(app, '# mine');
  await app.button('Undo').click();
  await expect(app.editor).toHaveText(FIRST);
  expect(await earlierPolicies(app)).toEqual([expect.stringMatching(/refund.*# mine$/s)]);
});

test('pasting over a whole policy can be undone after a reload', async ({ app, page }) => {
  await app.setPolicy(`${FIRST}\ndeny: []`);
  await app.setPolicy(SECOND);
  await page.reload();
  expect(await earlierPolicies(app)).toEqual([`${FIRST}\ndeny: []`]);
});

test('pasting over a policy of one line can be undone too', async ({ app, page }) => {
  const json = JSON.stringify({ extends: 'developer', deny: ['run(npm publish)'] });
  await app.setPolicy(json);
  await app.setPolicy(SECOND);
  await page.reload();
  expect(await earlierPolicies(app)).toEqual([json]);
});

test('looking through the examples keeps one draft, and deleting it leaves no call behind', async ({
  app,
  page,
}) => {
  await app.tryTool('search', '{ "key": "tool-token" }');
  for (const title of ['Coding agent', 'Unattended agent', 'Developer profile']) {
    await app.openExample(title);
  }
  await app.button('Drafts').click();
  await expect(rows(app)).toHaveText([/tool-token/]);
  await app.button('Delete').click();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain('tool-token');
});

test('replacing a draft with a link can be undone after a reload', async ({ app, page, site }) => {
  const link = await app.link();
  await app.setPolicy(FIRST);
  const visitor = await openTab(app, link);
  await switchTabs({ from: app, to: visitor });
  await page.close();
  await visitor.button('Replace my draft with it').click();
  await visitor.page.reload();
  await expect(visitor.editor).toContainText('extends: developer');
  await expect(visitor.page).toHaveURL(site);
  await restoreLatest(visitor);
  await expect(visitor.editor).toHaveText(FIRST);
});

test('edits to a link outlast its tab', async ({ app }) => {
  await app.setPolicy(FIRST);
  const visitor = await openTab(app, await app.link());
  await typeAtEnd(visitor, ' edited');
  await switchTabs({ from: visitor, to: app });
  await visitor.page.close();
  await expect.poll(() => earlierPolicies(app)).toEqual([`${FIRST} edited`]);
});

test('the latest twenty drafts are kept, and each can be deleted', async ({ app }) => {
  const policies = Array.from({ length: 22 }, (_, n) => `name: draft-${n}`);
  for (const policy of policies) {
    await app.setPolicy(policy);
    await app.openExample('Support desk');
  }
  expect(await earlierPolicies(app)).toEqual(policies.slice(2).reverse());
  await app.button('Drafts').click();
  await app.button('Delete').first().click();
  await expect(rows(app)).toHaveCount(19);
  expect(await app.page.evaluate(() => JSON.stringify(localStorage))).not.toContain('draft-21');
});

test('large drafts leave room for the current one', async ({ app, page }) => {
  for (const letter of 'abcdefg') {
    await app.command.fill(`# ${letter.repeat(800_000)}`);
    await app.openExample('Coding agent');
  }
  await expect(app.region('Notices')).toContainText('kept under Drafts');
  await app.button('Drafts').click();
  await expect(rows(app).locator('.call')).toHaveText([/^\$ # ggg/, /^\$ # fff/]);
  await expect(page.getByText('not saving')).toBeHidden();
});

test('a draft that cannot be kept is not said to be', async ({ app, page }) => {
  await app.setPolicy(FIRST);
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException('full', 'QuotaExceededError');
    };
  });
  await app.openExample('Support desk');
  await expect(app.region('Notices')).toContainText('What it replaced could not be saved');
  await app.button('Undo').click();
  await expect(app.editor).toHaveText(FIRST);
});

test('a saved draft that cannot be read is kept as text', async ({ app, page }) => {
  await page.evaluate(() => localStorage.setItem('toolgate.draft', '{"policy":"name: cut sh'));
  await page.reload();
  await expect(app.region('Notices')).toContainText('could not be read');
  expect(await earlierPolicies(app)).toEqual(['{"policy":"name: cut sh']);
});

// Both were taken from the first release of the page. They stand for what visitors still hold.
const RELEASED = {
  draft: String.raw`{"policy":"name: kept # é 🦀\ndeny: [tool(crm/erase)]\n","example":"coding","tab":"session","mode":"tool","command":"make all","tool":"crm/erase","args":"{ \"id\": 7 }","scenario":"budget"}`,
  link: '#v1=eJw1jEEKAjEQBL8yjBcFwaOQrxgPs8mwhE0ySxJBWRb8iTfBd_ghn-BE8NhV3b3gLDG4GxrMlNjAxHODDbxf8Hk87zZ7zjcDpyYSt66kAxeqvDvbjHvkK6U5sm6d-JBHRY0GjZVrDdIrSXz3fa7JSUqUvYJEEwPFDn9OL_7niqiMVdECFoO3aOAIq-LqOFMJomq4-JEbrl8czEAn',
};

async function expectReleasedDraft(app) {
  await expect(app.page.getByRole('radio', { name: 'Spent budget' })).toBeChecked();
  expect(await app.policy()).toBe('name: kept # é 🦀\ndeny: [tool(crm/erase)]\n');
  await app.tab('Try').click();
  await expect(app.page.getByRole('textbox', { name: 'Tool' })).toHaveValue('crm/erase');
  await expect(app.page.getByRole('textbox', { name: 'Arguments' })).toHaveValue('{ "id": 7 }');
  await expect(app.page.getByRole('button', { name: 'npm install left-pad' })).toBeVisible();
  await app.page.getByRole('radio', { name: 'Shell command' }).check();
  await expect(app.command).toHaveValue('make all');
}

test('a draft that the first release saved opens whole', async ({ app, page }) => {
  await page.evaluate((draft) => localStorage.setItem('toolgate.draft', draft), RELEASED.draft);
  await page.reload();
  await expectReleasedDraft(app);
});

test('a link that the first release made opens whole', async ({ app, site }) => {
  await expectReleasedDraft(await openTab(app, site + RELEASED.link));
});
