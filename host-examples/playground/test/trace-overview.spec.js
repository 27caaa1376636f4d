// What Replay opens with, and what it does where a policy cannot judge a log.

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  calls,
  chooseFolder,
  claudeCode,
  codex,
  counts,
  folderOf,
  gemini,
  headline,
  metered,
} from './replay.js';
import { expect, jsonLines, root, run, test } from './support.js';

const COMMAND = join(root, '../../target/release/toolgate');

const HISTORY = {
  'claude/app/s1.jsonl': claudeCode('s1', ['ls', 'git push origin a', 'cat .env', 'npm test']),
  'claude/app/s2.jsonl.gz': gzipSync(claudeCode('s2', ['git push origin b', 'ls'], { day: 2 })),
  'codex/rollout-1.jsonl': codex('r1', ['git status', 'git reset --hard'], { day: 2 }),
  'gemini/chats/session-1.json': gemini('g1', ['git push origin c', 'git diff'], { day: 2 }),
};

const GATE_FILES = [
  'toolgate.yaml',
  'toolgate.local.yaml',
  '.mcp.json',
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/config.toml',
  '.codex/hooks.json',
  '.gemini/settings.json',
];

const held = (app) => app.region('Dangerous calls');
const suggested = (app) => app.region('Suggested rules');

test('three agents’ logs open with the asks, the dangerous calls and the rules', async ({
  app,
  page,
}) => {
  await chooseFolder(app, folderOf(HISTORY));
  await expect(app.panel.getByRole('heading', { level: 4 })).toHaveText([
    'You would have been asked 4 times',
    '2 dangerous calls would have been held',
    'This rule would remove 3 of 4 asks',
    'What could not be judged',
    'Every decision',
  ]);
  await expect(app.panel).toContainText('Claude Code, Codex, Gemini CLI');
  await expect(headline(page)).toContainText(
    'That is 40% of 10 calls, or about 2 a day of use. 1 call would have been denied.',
  );
  await expect(held(app).getByRole('listitem')).toHaveText([
    /^deny.*cat \.env/,
    /^ask.*git reset --hard.*Destroys work or data$/,
  ]);
  await expect(suggested(app).getByRole('button')).toBeInViewport();
  await held(app).getByText('git reset --hard').click();
  await expect(held(app).getByRole('definition').first()).toHaveText('git reset --hard');
  await expect(held(app)).toContainText('logs/codex/rollout-1.jsonl, line 4');
});

test('every dangerous call can be listed, whatever was filtered before', async ({ app, page }) => {
  await chooseFolder(app, folderOf(HISTORY));
  await counts(page).first().click();
  await app.button('Show all').click();
  await expect(calls(app)).toHaveText([/cat \.env/, /git reset --hard/]);
  await expect(page.getByLabel('Only dangerous')).toBeFocused();
  await page.keyboard.press('Space');
  await expect(calls(app)).toHaveCount(10);
});

test('a suggested rule goes into the policy, and the replay shows the change', async ({
  app,
  page,
}) => {
  await chooseFolder(app, folderOf(HISTORY));
  const rule = await suggested(app).locator('.mono').innerText();
  await app.button(`Allow ${rule}`).dblclick();
  await expect(headline(page)).toContainText('You would have been asked 1 time');
  await expect(headline(page)).toContainText('Before your edit, it was 4 times.');
  await expect(app.panel).toContainText('Your edit changes 3 verdicts: 3 looser');
  await expect(held(app)).toContainText('2 dangerous calls');
  await expect(suggested(app)).toContainText('Your edit has removed 3 asks.');
  await expect(suggested(app)).toBeFocused();
  expect((await app.policy()).split(`  - ${rule}\n`)).toHaveLength(2);
});

test('the page’s figures are those of `toolgate replay --json`', async ({ app, page }) => {
  const edits = GATE_FILES.map((file) => `echo x > ${file}`);
  const folder = folderOf({
    ...HISTORY,
    'claude/app/s3.jsonl': `{oops\n${claudeCode('s3', ['npm publish', ...edits])}`,
    'loop.jsonl': jsonLines([
      { event: 'start', id: 'loop' },
      ...Array.from({ length: 9 }, (_, n) => [
        { event: 'call', id: `c${n}`, tool: 'bash', args: { command: 'npm test' } },
        { event: 'result', id: `c${n}`, output: 'the same' },
      ]).flat(),
    ]),
  });
  const cwd = dirname(folder);
  writeFileSync(join(cwd, 'toolgate.yaml'), await app.policy());
  const options = { cwd, env: { HOME: cwd }, stdio: 'pipe' };
  const report = JSON.parse(
    execFileSync(COMMAND, ['replay', 'toolgate.yaml', 'logs', '--json'], options),
  );
  const { overview, replay } = report;
  const total = (verdict) =>
    replay.decisions.reduce((sum, it) => sum + (it.decision === verdict ? it.count : 0), 0);
  expect(total('stop')).toBeGreaterThan(replay.stopped.total);

  await chooseFolder(app, folder);
  await expect(counts(page)).toHaveText([
    ...['allow', 'ask', 'deny'].map((verdict) => `${total(verdict)} ${verdict}`),
    `${replay.stopped.total} stop`,
  ]);
  await expect(app.panel).toContainText(
    `${report.runs.total} runs, ${report.calls} calls, ${report.events} events`,
  );
  await expect(app.panel).toContainText(`${report.unread_lines} line could not be read`);
  await expect(headline(page)).toContainText(`asked ${overview.asked} times`);
  await expect(headline(page)).toContainText(`${overview.denied} calls would have been denied`);
  await expect(held(app)).toContainText(`${overview.dangerous} dangerous calls`);
  await expect(suggested(app).getByRole('listitem')).toContainText(
    overview.suggestions.allow.map(({ rules, prompts }) => `${rules.join(', ')} ${prompts} ask`),
  );
});

test('the sample shows the whole view under the policy that the page opens on', async ({
  app,
  page,
}) => {
  await expect(app.editor).toContainText('extends: developer');
  await app.tab('Replay').click();
  await app.button('Try a sample').click();
  await expect(headline(page)).toContainText('a day of use');
  await expect(held(app)).toContainText('git reset --hard');
  await expect(held(app)).toContainText('Deploys or releases');
  await expect(suggested(app).getByRole('button')).toHaveCount(2);
  await expect(app.panel).not.toContainText('warning');
});

const SHELL = 'extends: developer\ntools: { bash: { runs: command } }\n';

const unjudged = (app) => app.region('This policy cannot judge this log');
const JUDGED = ['2 allow', '0 ask', '1 deny', '0 stop'];

test('a cost cap with no price stands above the figures, and takes a typed price', async ({
  app,
  page,
}) => {
  const cap = `${SHELL}guards: { max_total_cost: 2 }\n`;
  for (const [model, before, after] of [
    ['big-1.5', cap, `${cap}prices: { big-1.5: { input: 3, output: 0.25 } }\n`],
    [
      undefined,
      `${cap}prices:\n  other: { input: 1, output: 1 } # kept\n`,
      '# kept\n  "*": { input: 3, output: 0.25 }\n',
    ],
  ]) {
    await app.setPolicy(before);
    await app.openTrace('metered.jsonl', metered(model));
    await expect(app.panel.getByRole('heading', { level: 4 }).first()).toHaveText(/cannot judge/);
    await expect(unjudged(app)).toContainText(`no price for ${model ?? 'replies'}`);
    await expect(counts(page).nth(1)).toHaveText('2 ask');
    await app.button('Add the price').click();
    expect(await app.policy()).toBe(before);

    await unjudged(app).getByLabel('input').fill('3');
    await unjudged(app).getByLabel('output').fill('0.25');
    await app.button('Add the price').click();
    await expect(counts(page)).toHaveText(JUDGED);
    await expect(unjudged(app)).toHaveCount(0);
    expect(await app.policy()).toContain(after);
    await app.button('Close').click();
  }
});

test('a cost cap is removed however it is written, and nothing else is', async ({ app, page }) => {
  for (const [before, after] of [
    ['guards:\n  max_total_cost: 2.00 # a run\n# kept\nname: a\n', '# kept\nname: a\n'],
    [
      'guards:\n  max_total_cost: 2\n  # kept\n  max_total_tokens: 9000\n',
      'guards:\n  # kept\n  max_total_tokens: 9000\n',
    ],
    ['guards: { max_total_tokens: 9000, max_total_cost: 2 }', 'guards: { max_total_tokens: 9000 }'],
    ['budgets: [{ cost: 1 }, { cost: 2, per: day }]\nguards: { max_total_cost: 2 }', ''],
    ['budgets:\n  - { cost: 1 }\n  - cost: 2\n    tokens: 9000\n', 'budgets:\n  - tokens: 9000\n'],
  ]) {
    await app.setPolicy(SHELL + before);
    await app.openTrace('metered.jsonl', metered('big'));
    await app.button('Remove the cost cap').click();
    await expect(counts(page)).toHaveText(JUDGED);
    expect(await app.policy()).toBe(SHELL + after);
    await app.button('Close').click();
  }
});

test('a cap that an agent’s hook could not enforce is named, and stops nothing', async ({
  app,
  page,
}) => {
  await app.setPolicy(`${SHELL}guards: { max_total_cost: 2 }`);
  await app.openTrace('s.jsonl', claudeCode('s', ['ls', 'git status', 'cat .env']));
  await expect(counts(page)).toHaveText(JUDGED);
  await expect(app.region('What could not be judged')).toContainText('max_total_cost');
  await expect(unjudged(app)).toHaveCount(0);
});

test('a tool that looks like a shell is described as one by a button', async ({ app, page }) => {
  for (const [before, after] of [
    ['extends: developer\n', 'extends: developer\ntools: { terminal: { runs: command } }\n'],
    [
      '{ "extends": "developer" }',
      '{ "extends": "developer", "tools": { "terminal": { "runs": "command" } } }',
    ],
  ]) {
    await app.setPolicy(before);
    await app.openTrace('metered.jsonl', metered('big', 'terminal'));
    const gaps = app.region('What could not be judged');
    await expect(gaps).toContainText('does not describe terminal');
    await app.button('Describe terminal as a shell').click();
    await expect(counts(page)).toHaveText(JUDGED);
    await expect(gaps).toHaveCount(0);
    expect(await app.policy()).toBe(after);
    await app.button('Close').click();
  }
});

test('a dangerous call is shown though only a stop held it', async ({ app }) => {
  const loop = Array(5).fill('ls');
  await app.openTrace('loop.jsonl', jsonLines(run('a', [...loop, 'git reset --hard', 'ls'])));
  await expect(held(app)).toContainText('1 dangerous call would have been held');
  await expect(held(app).getByRole('listitem')).toHaveText([/^stop.*git reset --hard.*Destroys/]);
  await app.button('Show all').click();
  await expect(calls(app)).toHaveText([/git reset --hard/]);
});

test('a critical write is not dangerous, unless it is to the gate', async ({ app, page }) => {
  const writes = ['echo x > .github/workflows/ci.yml', 'echo x > .claude/settings.json'];
  await app.openTrace('s.jsonl', claudeCode('s', writes));
  await expect(headline(page)).toContainText('asked 2 times');
  await expect(held(app).getByRole('listitem')).toHaveText([/settings.json.*change the gate$/]);
});

test('a fix that would break the policy is refused, with the cause', async ({ app }) => {
  const policy = `${SHELL}guards: { max_total_cost: 2 }\n`;
  await app.setPolicy(policy);
  await app.openTrace('metered.jsonl', metered('big'));
  await unjudged(app).getByLabel('input').fill('1e30');
  await unjudged(app).getByLabel('output').fill('1');
  await app.button('Add the price').click();
  await expect(app.region('Notices')).toContainText('would not load: an amount can be at most');
  expect(await app.policy()).toBe(policy);
});

test('what a button writes far down a policy comes into view, and is one undo', async ({
  app,
  page,
}) => {
  const policy = `extends: developer\n${'# a remark\n'.repeat(80)}name: long\n`;
  await app.setPolicy(policy);
  await app.editor.press('ControlOrMeta+Home');
  await app.openTrace('metered.jsonl', metered('big', 'terminal'));
  await app.button('Describe terminal as a shell').click();
  await expect(page.locator('.cm-line', { hasText: 'terminal' })).toBeInViewport();
  await app.editor.press('ControlOrMeta+z');
  expect(await app.policy()).toBe(policy);
});
