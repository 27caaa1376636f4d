// Every test drives the built page, served on loopback, and fails on any error or outside request.

import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { preview } from 'vite';

export { expect };
export const root = join(import.meta.dirname, '..');

const downloadsOf = ({ project, workerIndex }) =>
  join(project.outputDir, `downloads-${workerIndex}`);

export const test = base.extend({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      // Under a folder, as a static host might put it.
      const server = await preview({ root, base: '/some/folder/', preview: { port: 0 } });
      await use(server.resolvedUrls.local[0]);
      await server.close();
    },
    { scope: 'worker' },
  ],
  launchOptions: [
    async ({ launchOptions }, use, worker) => {
      const downloadsPath = downloadsOf(worker);
      mkdirSync(downloadsPath, { recursive: true });
      await use({ ...launchOptions, downloadsPath });
    },
    { scope: 'worker' },
  ],
  app: async ({ page, site, colorScheme }, use) => {
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (line) => line.type() === 'error' && faults.push(line.text()));
    page.on('dialog', (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on('request', (request) => {
      if (!request.url().startsWith(site)) faults.push(`request: ${request.url()}`);
    });
    await page.goto(site);
    await expect(page.getByRole('tabpanel')).toBeVisible();
    const app = new App(page);
    // Firefox's protocol cannot emulate a dark system, so the page's own switch stands in.
    if (app.isFirefox && colorScheme === 'dark') {
      await app.button('Switch between light and dark').click();
    }
    await use(app);
    expect(faults).toEqual([]);
  },
});

class App {
  constructor(page) {
    this.page = page;
    this.isFirefox = page.context().browser().browserType().name() === 'firefox';
    this.editor = page.getByRole('textbox', { name: 'Policy' });
    this.command = page.getByRole('textbox', { name: 'Command' });
    this.panel = page.getByRole('tabpanel');
    this.problems = this.region('Problems');
    this.lit = page.locator('.lit-line');
  }

  region(name) {
    return this.page.getByRole('region', { name, exact: true });
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  tab(name) {
    return this.page.getByRole('tab', { name });
  }

  async openExample(label) {
    await this.page.getByLabel('Open an example').selectOption({ label });
  }

  async setPolicy(text) {
    await this.editor.press('ControlOrMeta+a');
    if (!this.isFirefox) return this.page.keyboard.insertText(text);
    // In Firefox `insertText` is a script's edit, which can leave a line that a person's would not.
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.keyboard.press(text ? 'ControlOrMeta+v' : 'Delete');
  }

  /** The policy, by way of the Download button. */
  async policy() {
    const { name, text } = await this.download(this.button('Download'));
    expect(name).toBe('policy.yaml');
    return text;
  }

  /** The name and text of the file that a click on `button` saves. */
  async download(button) {
    if (this.isFirefox) {
      // Firefox tells of a blob's download with no id, and Playwright then passes on no event.
      await button.click();
      return takeFileFrom(downloadsOf(test.info()));
    }
    const [file] = await Promise.all([this.page.waitForEvent('download'), button.click()]);
    return { name: file.suggestedFilename(), text: readFileSync(await file.path(), 'utf8') };
  }

  async edit(from, to) {
    const text = await this.policy();
    expect(text).toContain(from);
    await this.setPolicy(text.replace(from, to));
  }

  async tryTool(tool, args) {
    await this.page.getByRole('radio', { name: 'Tool and arguments' }).check();
    await this.page.getByRole('textbox', { name: 'Tool' }).fill(tool);
    await this.page.getByRole('textbox', { name: 'Arguments' }).fill(args);
  }

  async expectVerdict(verdict) {
    const badge = this.region('Verdict').locator('[data-decision]');
    await expect(badge).toHaveAttribute('data-decision', verdict);
    await expect(badge).toHaveText(verdict);
  }

  async watch(scenario) {
    await this.tab('Watch').click();
    await this.page.getByRole('radio', { name: scenario }).check();
    await this.button('To the end').click();
  }

  async openTrace(name, content) {
    await this.tab('Replay').click();
    const file = { name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) };
    await this.panel.locator('input[type=file][multiple]').setInputFiles(file);
  }

  async link() {
    await this.button('Share').click();
    await this.button('Copy Link').click();
    await expect(this.page.getByRole('dialog')).toContainText('Copied');
    await this.button('Close').click();
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/** Waits for a download to be whole. Until then Firefox keeps an empty file and a `.part`. */
async function takeFileFrom(folder) {
  // Firefox may move a file between its listing and this look at it.
  const sizeOf = (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  const isWhole = (name) => !name.endsWith('.part') && sizeOf(name) > 0;
  const wholeness = () => readdirSync(folder).map(isWhole);
  await expect.poll(wholeness, { intervals: [20] }).toEqual([true]);
  const [name] = readdirSync(folder);
  const text = readFileSync(join(folder, name), 'utf8');
  rmSync(join(folder, name));
  return { name, text };
}

export const jsonLines = (records) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** The events of one run of shell commands. */
export function run(id, commands) {
  return [
    { event: 'start', id, workspace: '/repo' },
    ...commands.flatMap((command, n) => [
      { event: 'call', id: `c${n}`, tool: 'bash', args: { command } },
      { event: 'result', id: `c${n}`, output: 'done' },
    ]),
  ];
}
