// Try, and the tests that it writes, say what the command says of the same policy as a file.

import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { command } from '../../../tests/parity/hosts.js';
import { expect, test } from './support.js';

/** Runs the command in a folder where the page's policy is saved as `file`. */
async function toolgate(app, file, verb, ...words) {
  const cwd = test.info().outputPath(`saved-as-${file}`);
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, file), await app.policy());
  const options = { cwd, env: { HOME: test.info().outputPath('home') }, encoding: 'utf8' };
  const { stdout, stderr } = spawnSync(command, [verb, '--json', file, ...words], options);
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout);
}

async function expectTestsToPass(app, total) {
  await expect(app.tab('Tests')).toContainText(`${total}/${total}`);
  const reports = await toolgate(app, 'policy.yaml', 'test');
  expect(reports.map(({ failure }) => failure ?? 'passed')).toEqual(Array(total).fill('passed'));
}

test('a write to the policy asks, and the test that is added for it passes', async ({ app }) => {
  await app.setPolicy('tools: { bash: { runs: command } }\nallow: [write(**), run(echo *)]');
  for (const [file, line, code] of [
    ['policy.yaml', 'echo x > policy.yaml', 'protected'],
    ['toolgate.yaml', 'echo x > src/../toolgate.yaml', 'protected'],
    ['toolgate.local.yaml', 'echo x > toolgate.local.yaml', 'protected'],
    ['policy.yaml', 'echo x > src/policy.yaml', 'allow_rule'],
  ]) {
    const { decision } = await toolgate(app, file, 'explain', line);
    expect(decision.code).toBe(code);
    await app.command.fill(line);
    await app.expectVerdict(decision.decision);
    await expect(app.region('Verdict')).toContainText(code);
    await app.button('Add as a test').click();
  }
  await expectTestsToPass(app, 4);
});

test('an integer above 2^53 is judged, and added as a test, with every digit', async ({ app }) => {
  await app.setPolicy(`allow: [tool(erase)]
deny: [{ match: tool(erase), when: { user.id: { eq: 9007199254740993 } } }]`);
  for (const [id, verdict] of [
    ['9007199254740993', 'deny'],
    ['9007199254740992', 'allow'],
    ['18446744073709551615', 'allow'],
    ['18446744073709551614', 'allow'],
  ]) {
    const args = `{"user":{"id":${id}}}`;
    const real = await toolgate(app, 'policy.yaml', 'explain', '--tool', 'erase', '--args', args);
    expect(real.decision.decision).toBe(verdict);
    await app.tryTool('erase', args);
    await app.expectVerdict(verdict);
    await expect(app.page.locator('[data-stage=rules] .badge')).toHaveText(verdict);
    await app.button('Add as a test').click();
    expect(await app.policy()).toContain(`args: { user: { id: ${id} } }, expect: ${verdict}`);
  }
  await expectTestsToPass(app, 4);
});
