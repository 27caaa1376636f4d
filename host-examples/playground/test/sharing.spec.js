import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import { expect, root, test } from './support.js';

const MINE = 'name: mine # é 🦀';

test('edits survive a reload, and an example can be undone', async ({ app, page }) => {
  await app.setPolicy(MINE);
  await app.command.fill('make all');
  await app.tab('Tests').click();
  await page.reload();
  await expect(app.tab('Tests')).toHaveAttribute('aria-selected', 'true');
  await page.getByLabel('Open an example').selectOption({ label: 'Support desk' });
  await expect(app.editor).toContainText('refund');
  await app.button('Undo').click();
  await app.tab('Try').click();
  await expect(app.command).toHaveValue('make all');
  expect(await app.policy()).toBe(MINE);
});

test('a link carries the state, and never overwrites a draft', async ({ app, page, site }) => {
  await app.command.fill('cat .env # 日本');
  const [shared, link] = [await app.policy(), await app.link()];
  expect(link.split('#')[0]).toBe(site);
  await app.setPolicy(MINE);
  await app.command.fill('ls');

  await page.goto(link);
  await expect(app.command).toHaveValue('cat .env # 日本');
  await app.expectVerdict('deny');
  expect(await app.policy()).toBe(shared);
  await app.command.fill('git status');
  await expect(page).not.toHaveURL(link);
  await page.reload();
  await expect(app.command).toHaveValue('git status');

  await app.button('Back to my draft').click();
  await expect(app.editor).toHaveText(MINE);

  await page.goto(link);
  await app.button('Replace my draft with it').click();
  await page.goto(site);
  await expect(app.command).toHaveValue('cat .env # 日本');
});

const unpacked = (link) => inflateSync(Buffer.from(link.split('#v1=')[1], 'base64url')).toString();

test('a link holds the call on screen, and no other', async ({ app, page }) => {
  await app.command.fill('curl -u command-token example.com');
  await app.tryTool('tool-name', '{ "key": "tool-token" }');
  const ofTool = unpacked(await app.link());
  expect(ofTool).toContain('tool-token');
  expect(ofTool).not.toContain('command-token');

  await page.getByRole('radio', { name: 'Shell command' }).check();
  const ofCommand = unpacked(await app.link());
  expect(ofCommand).toContain('command-token');
  expect(ofCommand).not.toMatch(/tool-token|tool-name/);

  for (const view of ['Watch', 'Replay', 'Tests']) {
    await app.tab(view).click();
    expect(unpacked(await app.link()), view).not.toContain('-token');
  }
  await app.button('Share').click();
  await expect(page.getByRole('dialog')).toContainText('The link holds the policy, and anyone');
});

test('a call leaves the address when it leaves the screen, and outlasts a reload', async ({
  app,
  page,
}) => {
  await page.goto(await app.link());
  await expect(app.region('Notices')).toContainText('came from a link');
  const address = async () => unpacked(await page.evaluate(() => location.href));
  await app.command.fill('echo command-token');
  await expect.poll(address).toContain('command-token');
  await app.tryTool('search', '{ "for": "cats" }');
  await expect.poll(address).toContain('cats');
  expect(await address()).not.toContain('command-token');

  await page.reload();
  await page.getByRole('radio', { name: 'Shell command' }).check();
  await expect(app.command).toHaveValue('echo command-token');
});

test('a bad link says so and loses nothing', async ({ app, page, site }) => {
  await app.setPolicy(MINE);
  const packed = (text) => `${site}#v1=${deflateSync(text).toString('base64url')}`;
  const huge = JSON.stringify({ policy: ' '.repeat(5 << 20) });
  for (const link of [
    (await app.link()).slice(0, -20),
    `${site}#v1=%`,
    packed('null'),
    packed(huge),
  ]) {
    await page.goto(link);
    await expect(app.region('Notices')).toContainText('it was not opened');
    await expect(app.editor).toHaveText(MINE);
    await app.button('Dismiss').click();
  }
});

test('says so when the browser will not save', async ({ app, page }) => {
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException('full', 'QuotaExceededError');
    };
  });
  await app.command.fill('ls');
  await expect(app.region('Notices')).toContainText('not saving');
  await app.expectVerdict('allow');
});

test('the copied Node lines run with the downloaded policy', async ({ app, page }, {
  outputDir,
}) => {
  mkdirSync(join(outputDir, 'node_modules'), { recursive: true });
  symlinkSync(join(root, '../..'), join(outputDir, 'node_modules/toolgate'), 'junction');
  writeFileSync(join(outputDir, 'policy.yaml'), await app.policy());
  await app.button('Use in code').click();
  const copied = () => page.evaluate(() => navigator.clipboard.readText());

  await app.button('Copy Rust').click();
  await expect.poll(copied).toContain('Policy::from_file("policy.yaml")');
  await app.button('Copy Node').click();
  await expect.poll(copied).toContain('loadPolicyFile');
  writeFileSync(join(outputDir, 'agent.mjs'), await copied());
  expect(execFileSync(process.execPath, ['agent.mjs'], { cwd: outputDir }).toString()).toBe(
    'would run ls\n',
  );
});
