// What the tests of Replay share: its parts, and made-up logs in the shapes that coding agents write.

import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { jsonLines, test } from './support.js';

export const counts = (page) =>
  page.getByRole('group', { name: 'Counts by verdict' }).getByRole('button');
export const calls = (app) => app.region('Calls').getByRole('listitem');
export const headline = (page) => page.getByRole('region', { name: /^You would/ });
export const warnings = (page) =>
  page.getByRole('list', { name: 'Warnings', includeHidden: true }).locator('li');

/** Writes a folder named `logs`, from contents by path. */
export function folderOf(files) {
  const folder = test.info().outputPath('logs');
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export async function chooseFolder(app, folder) {
  await app.tab('Replay').click();
  if (app.isFirefox) return fillFolderField(app, folder);
  const [chooser] = await Promise.all([
    app.page.waitForEvent('filechooser'),
    app.button('Choose a folder').click(),
  ]);
  await chooser.setFiles(folder);
}

/** Firefox's protocol can choose files and not a folder, so these are handed on as a folder's. */
async function fillFolderField({ page, panel }, folder) {
  const isFile = (path) => statSync(join(folder, path)).isFile();
  const paths = readdirSync(folder, { recursive: true }).filter(isFile).reverse();
  const spare = await page.evaluateHandle(() => {
    const field = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
    return document.body.appendChild(field);
  });
  await spare.setInputFiles(paths.map((path) => join(folder, path)));
  await panel.locator('[webkitdirectory]').evaluate(
    (field, [spare, paths]) => {
      const files = [...spare.files].map((file, index) =>
        Object.defineProperty(file, 'webkitRelativePath', { value: paths[index] }),
      );
      spare.remove();
      Object.defineProperty(field, 'files', { value: files }).dispatchEvent(new Event('change'));
    },
    [spare, paths.map((path) => `${basename(folder)}/${path}`)],
  );
}

const FOLDER = '/home/user/app';
const timeOn = (day) => new Date(Date.UTC(2026, 2, day, 12)).toISOString();

export function claudeCode(sessionId, commands, { day = 1, agentId } = {}) {
  const common = {
    sessionId,
    agentId,
    isSidechain: !!agentId,
    cwd: FOLDER,
    timestamp: timeOn(day),
  };
  const records = commands.flatMap((command, n) => {
    const id = `toolu_${sessionId}_${agentId ?? 'main'}_${n}`;
    const use = { type: 'tool_use', id, name: 'Bash', input: { command } };
    const result = { type: 'tool_result', tool_use_id: id, content: `output ${n}` };
    const usage = { input_tokens: 900, output_tokens: 40 };
    const reply = { id: `msg_${id}`, role: 'assistant', model: 'big-model', content: [use], usage };
    return [
      { ...common, type: 'assistant', message: reply },
      { ...common, type: 'user', message: { role: 'user', content: [result] } },
    ];
  });
  return jsonLines(records);
}

export function codex(id, commands, { day = 1 } = {}) {
  const record = (type, payload) => ({ timestamp: timeOn(day), type, payload });
  const items = commands.flatMap((cmd, n) => {
    const [call_id, args] = [`call_${id}_${n}`, JSON.stringify({ cmd, workdir: FOLDER })];
    return [
      { type: 'function_call', name: 'exec_command', call_id, arguments: args },
      { type: 'function_call_output', call_id, output: `Output:\n${n}` },
    ];
  });
  return jsonLines([
    record('session_meta', { id, cwd: FOLDER }),
    ...items.map((item) => record('response_item', item)),
  ]);
}

/** One JSON document, over many lines. */
export function gemini(sessionId, commands, { day = 1 } = {}) {
  const told = `<session_context>\n- **Workspace Directories:**\n  - ${FOLDER}\n</session_context>`;
  const replies = commands.map((command, n) => ({
    id: `reply-${n}`,
    timestamp: timeOn(day),
    type: 'gemini',
    content: '',
    toolCalls: [{ id: `c${n}`, name: 'run_shell_command', args: { command }, status: 'success' }],
  }));
  const messages = [{ id: 'opening', type: 'user', content: [{ text: told }] }, ...replies];
  return JSON.stringify({ sessionId, messages }, null, 2);
}

/** A run of an agent of one's own, whose replies state their tokens and no cost. */
export function metered(model, tool = 'bash') {
  const steps = ['ls', 'git status', 'cat .env'].flatMap((command, n) => [
    { event: 'turn' },
    { event: 'response', model, usage: { input: 1000, output: 100 } },
    { event: 'call', id: `c${n}`, tool, args: { command } },
    { event: 'result', id: `c${n}`, output: command },
  ]);
  return jsonLines([{ event: 'start', id: 'metered', workspace: '/repo' }, ...steps]);
}
