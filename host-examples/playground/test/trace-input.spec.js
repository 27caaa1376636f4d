// Replay takes all that `toolgate replay` does, and one bad line or file spoils nothing else.

import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { calls, chooseFolder, claudeCode, counts, folderOf, headline, warnings } from './replay.js';
import { expect, jsonLines, run, test } from './support.js';

const trace = (...commands) => jsonLines(run(commands[0], commands));

const MANY = Array.from({ length: 120 }, (_, n) => [`many/${n}.jsonl`, trace(`echo many ${n}`)]);
const HISTORY = {
  ...Object.fromEntries(MANY),
  'app/s1/subagents/agent-a.jsonl': claudeCode('s1', ['echo third'], { agentId: 'a' }),
  'app/s1.jsonl': claudeCode('s1', ['echo second']),
  'app/s1-b.jsonl.gz': gzipSync(trace('echo first')),
  'app/s2.json': trace('echo fourth'),
  'app/s3.json.gz': gzipSync(trace('echo fifth')),
  'app/empty.jsonl': '',
  'app/notes.txt': trace('echo passed over'),
  'app/policy.yaml': 'name: passed-over',
};

async function expectHistory(app, page) {
  await expect(app.region('Calls')).toContainText('1–50 of 126');
  await expect(warnings(page)).toHaveCount(0);
  await page.getByLabel('Filter the calls').fill('logs/app/');
  await expect(calls(app)).toHaveText([
    /echo first.* logs\/app\/s1-b\.jsonl\.gz:2$/,
    /echo second.* logs\/app\/s1\.jsonl:1$/,
    /sub-agent a/,
    /echo third.* logs\/app\/s1\/subagents\/agent-a\.jsonl:1$/,
    /echo fourth/,
    /echo fifth/,
  ]);
}

/** Chromium can be made to drop a real folder. */
async function dropForReal(page, folder) {
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await browser.send('Input.dispatchDragEvent', { type, x: 900, y: 400, data });
  }
}

/** Other browsers cannot, so they get entries that act like a real folder's. */
async function dropStandIn(page, folder) {
  const treeOf = (path) =>
    readdirSync(path, { withFileTypes: true }).map((entry) => {
      const { name } = entry;
      if (entry.isDirectory()) return { name, inner: treeOf(join(path, name)) };
      return { name, bytes: [...readFileSync(join(path, name))] };
    });
  await page.evaluate(
    (tree) => {
      const entryOf = ({ name, inner, bytes }, parent) => ({
        name,
        fullPath: `${parent}/${name}`,
        isDirectory: !!inner,
        isFile: !inner,
        file: (give) => give(new File([Uint8Array.from(bytes)], name)),
        createReader() {
          const left = inner.map((item) => entryOf(item, this.fullPath)).reverse();
          return { readEntries: (give) => give(left.splice(0, 100)) };
        },
      });
      const dataTransfer = { items: [{ webkitGetAsEntry: () => entryOf(tree, '') }] };
      dispatchEvent(Object.assign(new Event('drop'), { dataTransfer }));
    },
    { name: 'logs', inner: treeOf(folder) },
  );
}

test('the invitation says where each agent keeps its logs', async ({ app }) => {
  await app.tab('Replay').click();
  await expect(app.panel.getByRole('definition')).toHaveText([
    '~/.claude/projects',
    '~/.codex/sessions',
    '~/.gemini/tmp',
  ]);
  await expect(app.panel).toContainText('These folders are hidden');
});

test('a chosen folder’s logs are read at any depth, in the command’s order', async ({
  app,
  page,
}) => {
  await chooseFolder(app, folderOf(HISTORY));
  await expectHistory(app, page);
});

test('a dropped folder is read whole, past 100 entries', async ({ app, page }) => {
  const drop = app.isFirefox ? dropStandIn : dropForReal;
  await drop(page, folderOf(HISTORY));
  await expectHistory(app, page);
});

test('every member of a gzip is read, wherever one ends', async ({ app, page }) => {
  // Uncompressed, the first member can be padded to end just where a slice of the file does.
  const stored = (padding) => gzipSync(trace('echo one') + '\n'.repeat(padding), { level: 0 });
  const sizes = Array.from({ length: 400 }, (_, less) => (32 << 10) - less);
  const first = sizes.map(stored).find(({ length }) => length === 32 << 10);
  const others = [trace('echo two'), '', trace('echo three')].map((text) => gzipSync(text));
  await app.openTrace('members.gz', Buffer.concat([first, ...others]));
  await expect(calls(app)).toContainText(['echo one', 'echo two', 'echo three']);
  await expect(warnings(page)).toHaveCount(0);
});

test('UTF-8 with a mark and UTF-16 are read, plain or gzip', async ({ app, page }) => {
  // It is long enough for a piece of the file to end inside a character.
  const text = `\ufeff${trace(`echo ${'日本語🙂'.repeat(40_000)}`, 'echo é')}`;
  const littleEndian = Buffer.from(text, 'utf16le');
  const bigEndian = Buffer.from(littleEndian).swap16();
  for (const content of [text, littleEndian, bigEndian, gzipSync(littleEndian)]) {
    await app.openTrace('saved.jsonl', content);
    await expect(calls(app)).toContainText(['echo 日本語🙂', 'echo é']);
    await expect(warnings(page)).toHaveCount(0);
    await page.getByLabel('Filter the calls').fill('\ufffd');
    await expect(app.region('Calls')).toContainText('No matches');
    await app.button('Close').click();
  }
});

test('a gzip that is cut off is read as far as it goes, with a warning', async ({ app, page }) => {
  const whole = gzipSync(trace('echo kept', 'echo lost'), { level: 0 });
  await app.openTrace('cut.jsonl.gz', whole.subarray(0, whole.indexOf('lost')));
  await expect(calls(app)).toHaveText([/echo kept/]);
  await page.getByText(/warnings? about the input/).click();
  await expect(warnings(page).first()).toBeVisible();
  await expect(warnings(page).first()).toHaveText(
    'cut.jsonl.gz is cut short, and was read as far as it goes.',
  );
});

test('a bad line or file is a warning with its place, and the folder goes on', async ({
  app,
  page,
}) => {
  const wrongChecksum = gzipSync(trace('echo c'));
  wrongChecksum[wrongChecksum.length - 6] ^= 1;
  const folder = folderOf({
    'a.jsonl': `${trace('echo a')}{oops\n${trace('echo after')}`,
    'b.jsonl.gz': Buffer.from('\x1f\x8b and then no gzip', 'latin1'),
    'c.jsonl.gz': wrongChecksum,
    'd.jsonl': Buffer.from(trace('echo d', 'echo stray \xff'), 'latin1'),
    'e.jsonl': trace('echo e \ufffd'),
  });
  await chooseFolder(app, folder);
  await expect(calls(app)).toHaveText([/echo a/, /echo after/, /echo c/, /echo d/, /echo e/]);
  await expect(app.panel).toContainText('4 warnings about the input: 2 lines could not be read');
  await expect(warnings(page)).toHaveText([
    /^logs\/b\.jsonl\.gz has damaged gzip data/,
    /^logs\/c\.jsonl\.gz has damaged gzip data/,
    /^logs\/a\.jsonl, line 4: /,
    /^logs\/d\.jsonl, line 4: /,
  ]);
});

test('a file that has gone since it was opened is a warning', async ({ app, page }) => {
  const folder = folderOf({ 'a.jsonl': trace('echo a'), 'b.jsonl': trace('echo b') });
  await chooseFolder(app, folder);
  await expect(calls(app)).toHaveCount(2);
  rmSync(join(folder, 'a.jsonl'));
  await app.edit('npm publish', 'npm unpublish');
  await expect(warnings(page)).toHaveText([/^logs\/a\.jsonl cannot be read/]);
  await expect(calls(app)).toHaveText([/echo b/]);
});

test('input with no call in it is never shown as a clean result', async ({ app, page }) => {
  const expectNothing = async (places) => {
    await expect(page.getByRole('alert')).toContainText('No tool call was found');
    await expect(warnings(page)).toHaveText(places);
    await expect(counts(page)).toHaveCount(0);
    await expect(headline(page)).toHaveCount(0);
    await app.button('Close').click();
  };
  await app.openTrace('empty.jsonl', '');
  await expectNothing([]);
  await app.openTrace('idle.jsonl', jsonLines(run('idle', [])));
  await expectNothing([]);
  await app.openTrace('notes.txt', 'These are not events.\n');
  await expectNothing([/^notes\.txt, line 1: /]);
  await chooseFolder(app, folderOf({ 'notes.txt': trace('ls') }));
  await expectNothing(['logs holds no .jsonl or .json file.']);
});
