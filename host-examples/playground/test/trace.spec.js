import { gzipSync } from 'node:zlib';
import { calls, counts } from './replay.js';
import { expect, jsonLines, run, test } from './support.js';

const TRACE = jsonLines([
  ...run('first', ['ls', 'npm install a', 'npm install b', 'git push -f']),
  ...run('second', ['cat .env', 'make', 'echo 日本語']),
]);

test.beforeEach(({ app }) => app.openExample('Coding agent'));

test('a dropped gzip is counted, filtered and compared after an edit', async ({ app, page }) => {
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], 'no-extension'));
      return transfer;
    },
    [...gzipSync(TRACE)],
  );
  await app.editor.dispatchEvent('drop', { dataTransfer });
  await expect(counts(page)).toHaveText(['2 allow', '3 ask', '2 deny', '0 stop']);
  await expect(app.panel).toContainText('2 runs, 7 calls, 16 events');

  await counts(page).nth(2).click();
  await expect(calls(app)).toContainText(['git push -f', 'cat .env']);
  await app.button('deny read(.env*) 1').click();
  await expect(calls(app)).toHaveText([/cat \.env.*second · no-extension:11/]);
  await app.button('deny read(.env*) 1').click();
  await page.getByLabel('Filter the calls').fill('日本');
  await expect(calls(app)).toHaveCount(1);
  await page.getByLabel('Filter the calls').fill('');

  await app.edit(
    'write(src/**)\n\nask: # a person decides',
    'run(npm install *)\nask:\n  - run(ls)',
  );
  await expect(app.panel).toContainText('Your edit changes 3 verdicts: 1 stricter, 2 looser');
  await page.getByLabel('Only these').check();
  await expect(calls(app)).toHaveText([
    /^ask.* ls.*was allow$/,
    /^allow.*was ask$/,
    /^allow.*was ask$/,
  ]);
  await app.button('Compare from here').click();
  await expect(calls(app)).toHaveCount(7);
  await expect(page.locator('.was')).toHaveCount(0);
});

test('reads a plain transcript', async ({ app, page }) => {
  const use = { type: 'tool_use', id: 't1', name: 'bash', input: { command: 'git push --force' } };
  const said = (role, content) => ({
    type: role,
    sessionId: 's',
    cwd: '/repo',
    message: { role, content },
  });
  await app.openTrace(
    'chat.jsonl',
    jsonLines([said('user', 'Ship it.'), said('assistant', [use])]),
  );
  await expect(counts(page)).toHaveText(['0 allow', '0 ask', '1 deny', '0 stop']);
});

test('a stop counts once for its run, wherever it is counted', async ({ app, page }) => {
  const loop = Array(12).fill('npm test');
  // Two runs may have the same name.
  const runs = [...run('a', loop), ...run('b', loop), ...run('b', loop), ...run('c', ['ls'])];
  await app.openTrace('loops.jsonl', jsonLines(runs));
  await expect(counts(page).last()).toHaveText('3 stop');
  await expect(app.panel).toContainText('and 3 runs stopped');
  await expect(app.button('stop repeat_call_limit 3')).toBeVisible();
  await expect(calls(app)).toHaveCount(37);
  await expect(calls(app).nth(11)).toContainText('after the run’s stop');
  await counts(page).last().click();
  await expect(app.region('Calls')).toContainText('1–3 of 3');
});

test('a stop that an edit lifts or brings is one change for its run', async ({ app, page }) => {
  const loop = Array(12).fill('npm test');
  await app.openTrace('loops.jsonl', jsonLines([...run('a', loop), ...run('b', loop)]));
  await app.edit('repeat_call_limit: 4', 'repeat_call_limit: 40');
  await expect(app.panel).toContainText('Your edit changes 2 verdicts: 2 looser');
  await app.button('Compare from here').click();
  await app.edit('repeat_call_limit: 40', 'repeat_call_limit: 4');
  await expect(app.panel).toContainText('Your edit changes 2 verdicts: 2 stricter');
  await page.getByLabel('Only these').check();
  await expect(calls(app)).toHaveText([/^stop.*was allow$/, /^stop.*was allow$/]);
});

test('a filter by rule is cleared when an edit removes the rule', async ({ app }) => {
  await app.openTrace('runs.jsonl', TRACE);
  await app.button('deny read(.env*) 1').click();
  await app.edit('write(src/**)', 'run(make)');
  await expect(app.panel).toContainText('Your edit changes 1 verdict');
  await expect(calls(app)).toHaveCount(1);
  await app.edit('read(.env*)', 'read(id_rsa)');
  await expect(calls(app)).toHaveCount(7);
});

test('the filter for changes is cleared when the edit is taken back', async ({ app, page }) => {
  await app.openTrace('runs.jsonl', TRACE);
  await app.edit('write(src/**)', 'run(make)');
  await page.getByLabel('Only these').check();
  await expect(calls(app)).toHaveCount(1);
  await app.edit('run(make)', 'write(src/**)');
  await expect(page.getByLabel('Only these')).toHaveCount(0);
  await expect(calls(app)).toHaveCount(7);
});

test('the filter for dangerous calls is cleared when none is held', async ({ app, page }) => {
  await app.openTrace('runs.jsonl', jsonLines(run('a', ['ls', 'cat .env'])));
  await page.getByLabel('Only dangerous').check();
  await expect(calls(app)).toHaveCount(1);
  await app.setPolicy('extends: full-auto\ntools: { bash: { runs: command } }');
  await expect(page.getByLabel('Only dangerous')).toHaveCount(0);
  await expect(calls(app)).toHaveCount(2);
});

const PADDING = 'padding '.repeat(60);
const SCRIPT = `echo ${PADDING}\nprintf "%s\\n" "far away"\n\tcat .env # \u202egnp.exe`;
const LONG = jsonLines([
  ...run('other', ['ls', `echo ${PADDING}\nano`]),
  { event: 'start', id: 'long', workspace: '/repo' },
  {
    event: 'call',
    id: 'a',
    tool: 'bash',
    args: { command: SCRIPT },
    cwd: '/repo/app',
    at: 1772442000000,
  },
  { event: 'call', id: 'b', tool: 'refund', args: { orders: [{ id: 'LARGE' }] } },
]).replace('"LARGE"', '9007199254740993');

test.describe('a row', () => {
  test.use({ timezoneId: 'UTC' });

  test('opens by keyboard to its whole call, folder, time, place and reason', async ({ app }) => {
    await app.openTrace('long.jsonl', LONG);
    const row = calls(app).nth(2);
    await expect(row).not.toContainText('far away');
    await row.locator('summary').press('Enter');
    const values = row.getByRole('definition');
    await expect(values).toHaveText([
      /far away/,
      'read(.env*)',
      'deny_rule',
      '/repo/app',
      /^Mar 2, 2026\D+9:00:00\sAM UTC$/,
      'long',
      'long.jsonl, line 7',
    ]);
    // This is the text as it is laid out, so a line break that showed as a space would differ.
    expect(await values.first().innerText()).toBe(SCRIPT.replace('\u202e', '⟨U+202E⟩'));
    await expect(row).toContainText('is denied by the rule');
    await row.locator('summary').press('Space');
    await expect(values).toHaveCount(0);
  });

  test('shows an integer above 2^53 as it was written', async ({ app }) => {
    await app.openTrace('long.jsonl', LONG);
    const row = calls(app).nth(3);
    await row.locator('summary').click();
    await expect(row.getByRole('term').first()).toHaveText('orders.0.id');
    await expect(row.getByRole('definition').first()).toHaveText('9007199254740993');
  });
});

test('search reads the whole call, its reason and its rule', async ({ app, page }) => {
  await app.openTrace('long.jsonl', LONG);
  const search = page.getByLabel('Filter the calls');
  for (const text of [
    'FAR away',
    'printf "%s\\n" "far',
    'away"\n\tcat',
    'is denied by the rule',
    'read(.env*)',
    '/repo/app',
  ]) {
    await search.fill('');
    await expect(calls(app)).toHaveCount(4);
    await search.fill(text);
    await expect(calls(app), text).toHaveText([/long\.jsonl:7/]);
  }
  // JSON writes the line break before `ano` as a backslash and an `n`.
  await search.fill('nano');
  await expect(app.region('Calls')).toContainText('No matches');
});

test('100,000 events show progress, and the page answers meanwhile', async ({ app, page }) => {
  const commands = (n) =>
    Array.from({ length: 50 }, (_, i) => (i % 5 ? `cat src/${n}/${i}.ts` : `make t${i}`));
  const events = Array.from({ length: 1000 }, (_, n) => run(`run-${n}`, commands(n))).flat();
  await app.tab('Replay').click();
  // Frames are drawn only while the page's thread is free, so each value here was seen by a person.
  await page.evaluate(() => {
    window.drawn = new Set();
    const look = () => {
      window.drawn.add(document.querySelector('progress')?.value);
      requestAnimationFrame(look);
    };
    look();
  });
  await app.openTrace('big.jsonl.gz', gzipSync(jsonLines(events)));
  await expect(app.panel).toContainText('101,000 events', { timeout: 60_000 });
  const drawn = await page.evaluate(() => [...window.drawn]);
  expect(drawn.filter((value) => value > 0 && value < 1).length).toBeGreaterThan(1);
  await expect(counts(page)).toHaveText(['40,000 allow', '10,000 ask', '0 deny', '0 stop']);
  await expect(calls(app)).toHaveCount(50);
  await app.button('Next').click();
  await expect(app.region('Calls')).toContainText('51–100 of 50,000');

  // The second edit overtakes the first one's replay.
  await app.edit('write(src/**)', 'run(make *)');
  await app.edit('run(make *)', 'run(make t5)');
  await page.getByLabel('Filter the calls').fill('src/999/');
  await expect(app.region('Calls')).toContainText('1–40 of 40');
  await expect(app.panel).toContainText('Your edit changes 1,000 verdicts', { timeout: 60_000 });
});
