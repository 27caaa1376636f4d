import { gzipSync } from 'node:zlib';
import { expect, jsonLines, run, test } from './support.js';

const POLICY = '# é 🦀\ntools: { bash: { runs: command } }\ndeny: [run(npm test)]\n';
const WINDOWS = `\ufeff${POLICY.replaceAll('\n', '\r\n')}`;

async function choose(app, name, content) {
  const file = { name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) };
  // Playwright passes on no file dialog from Firefox, so there the button's input is set directly.
  if (app.isFirefox) return app.page.locator('body > input[type=file]').setInputFiles(file);
  const [chooser] = await Promise.all([
    app.page.waitForEvent('filechooser', { timeout: 15_000 }),
    app.button('Open a file').click(),
  ]);
  await chooser.setFiles(file);
}

function drop(target, files) {
  return target.evaluate((element, entries) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of entries) dataTransfer.items.add(new File([text], name));
    element.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  }, Object.entries(files));
}

test('a policy file opens, however it was saved', async ({ app }) => {
  for (const [name, content] of Object.entries({
    'plain.yaml': POLICY,
    'notepad.yaml': WINDOWS,
    'powershell.yaml': Buffer.from(WINDOWS, 'utf16le'),
    'big-endian.yaml': Buffer.from(WINDOWS, 'utf16le').swap16(),
    'unmarked.yaml.txt': Buffer.from(POLICY, 'utf16le'),
  })) {
    await app.setPolicy('name: before');
    await choose(app, name, content);
    await expect(app.region('Notices')).toContainText(`${name} is open`);
    expect(await app.policy(), name).toBe(POLICY);
    await expect(app.lit).toHaveText('deny: [run(npm test)]');
  }
});

test('a file that is not a text is refused, and the draft stays', async ({ app }) => {
  await app.setPolicy('name: mine');
  for (const [name, content, cause] of [
    ['packed.yaml', gzipSync(POLICY), 'It is not text'],
    ['zeros.yaml', Buffer.alloc(64), 'It is not text'],
    ['latin.yaml', Buffer.from('name: café', 'latin1'), 'saved as UTF-8 or UTF-16'],
    ['huge.yaml', Buffer.alloc(3 << 20, '#'), 'too large'],
  ]) {
    await choose(app, name, content);
    await expect(app.region('Notices')).toContainText(`${name} was not opened`);
    await expect(app.region('Notices')).toContainText(cause);
    await expect(app.editor).toHaveText('name: mine');
  }
});

test('YAML that is dropped anywhere replaces the policy, and can be undone', async ({
  app,
  page,
}) => {
  for (const target of [app.editor, app.panel, page.getByRole('banner')]) {
    await app.setPolicy('name: mine');
    await drop(target, { 'Team.YML': WINDOWS });
    await expect(app.region('Notices')).toContainText('Team.YML is open');
    expect(await app.policy()).toBe(POLICY);
    await app.button('Undo').click();
    await expect(app.editor).toHaveText('name: mine');
  }
  await drop(app.editor, { 'team.yaml': POLICY });
  await expect(app.editor).toContainText('run(npm test)');
  await page.reload();
  await app.button('Drafts').click();
  await app.button('Restore').first().click();
  await expect(app.editor).toHaveText('name: mine');
});

test('a file that does not load gets no answers from the policy before it', async ({
  app,
  page,
}) => {
  await drop(app.panel, { 'broken.yaml': 'alow: []' });
  await expect(app.panel).toContainText('does not load');
  await expect(page.locator('[data-decision]')).toHaveCount(0);
  await app.setPolicy(POLICY);
  await app.expectVerdict('deny');
});

test('a trace that is dropped with policies is replayed under the first', async ({ app }) => {
  const trace = jsonLines(run('a', ['npm test']));
  await drop(app.panel, { 'run.jsonl': trace, 'one.yaml': POLICY, 'two.yaml': 'name: two' });
  await expect(app.region('Notices')).toContainText('the others were left out');
  await expect(app.region('Calls').locator('[data-decision]')).toHaveText(['deny']);
});

test('a trace that is dropped with a broken policy is compared from its repair', async ({
  app,
}) => {
  const trace = jsonLines(run('a', ['npm test']));
  await drop(app.panel, { 'run.jsonl': trace, 'broken.yaml': 'alow: []' });
  await expect(app.panel).toContainText('does not load');
  await app.setPolicy(POLICY);
  await expect(app.panel).toContainText('Edit the policy to see which');
  await app.edit('deny:', 'allow:');
  await expect(app.panel).toContainText('Your edit changes 1 verdict: 1 looser');
});
