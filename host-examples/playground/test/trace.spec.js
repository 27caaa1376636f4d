import { gzipSync } from 'node:zlib';
import { expect, jsonLines, run, test } from './support.js';

const TRACE = jsonLines([
  ...run('first', ['ls', 'npm install a', 'npm install b', 'git push -f']),
  ...run('second', ['cat .env', 'make', 'echo 日本語']),
]);

const counts = (page) => page.getByRole('group', { name: 'Counts by verdict' }).getByRole('button');
const calls = (app) => app.region('Calls').getByRole('listitem');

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

test('reads a plain transcript, and offers a sample', async ({ app, page }) => {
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
  await app.button('Close').click();
  await app.button('Try a sample').click();
  await expect(app.button('stop repeat_call_limit 3')).toBeVisible();
});

test('a bad file is named, with the cause', async ({ app, page }) => {
  for (const [content, cause] of [
    [`${jsonLines(run('a', ['ls']))}{oops\n${TRACE}`, /bad\.jsonl.*4/],
    [gzipSync(TRACE).subarray(0, 100), /bad\.jsonl.*cut short/],
  ]) {
    await app.openTrace('bad.jsonl', content);
    await expect(page.getByRole('alert')).toHaveText(cause);
    await expect(counts(page)).toHaveCount(0);
    await app.button('Close').click();
  }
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
