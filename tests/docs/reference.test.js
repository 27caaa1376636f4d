// The manual's tables and lists, against the product.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadPolicy } from 'toolgate';
import { TOOLGATE } from '../agents/support/machine.js';
import { root } from '../packaging/places.js';
import { UNREPORTED_DEFAULTS } from './defaults.js';
import { assertShown, pages, read } from './manual.js';

const help = (...command) => execFileSync(TOOLGATE, [...command, '--help'], { encoding: 'utf8' });
const commands = help()
  .match(/(?<=^Commands:\n).*?\n\n/ms)[0]
  .match(/(?<=^ {2})(?!help)\w+/gm);
const spansOf = ({ prose }) => [...prose.matchAll(/`([^`]+)`/g)].map(([, span]) => span);

/** Options of the coding agents. */
const AGENTS_OPTIONS = ['--pure', '--add-dir', '--include-directories', '--session-file'];
/** Pages that name other programs' options. */
const ABOUT_OTHER_PROGRAMS = ['docs/shell.md', 'docs/consequences.md'];

test('the table of commands has them all', () => {
  const listed = read('docs/cli.md').match(/(?<=^\| `)[a-z]+/gm);
  assert.deepEqual(listed.sort(), commands.toSorted());
});

test('each command and option that the prose names exists', () => {
  const helps = new Map(commands.map((command) => [command, help(command)]));
  const all = [...helps.values()].join('');
  const ours = pages.filter(({ page }) => !ABOUT_OTHER_PROGRAMS.includes(page)).flatMap(spansOf);
  const wrong = ours.filter((span) => {
    if (AGENTS_OPTIONS.includes(span)) return false;
    const [first, second] = span.split(' ');
    const command = first === 'toolgate' && /^[a-z]/.test(second ?? '') ? second : undefined;
    if (command && !helps.has(command)) return true;
    const text = helps.get(command ?? first) ?? (first.startsWith('--') && all);
    const options = span.match(/--[a-z][a-z-]*/g) ?? [];
    return text && options.some((option) => !new RegExp(`${option}(?![a-z-])`).test(text));
  });
  assert.deepEqual(wrong, []);
});

/** The tables under each `##` heading of a page, as rows whose cells are named by their columns. */
function tablesOf(page) {
  const cellsOf = (line) => line.slice(2, -2).split(' | ');
  const rowsOf = (table) => {
    const [columns, , ...rows] = table.trim().split('\n').map(cellsOf);
    return rows.map((cells) => Object.fromEntries(cells.map((cell, at) => [columns[at], cell])));
  };
  const sections = read(page).split(/^## /m).slice(1);
  return Object.fromEntries(
    sections.map((text) => [text.split('\n')[0], text.match(/(^\|.*\n)+/gm).flatMap(rowsOf)]),
  );
}

const namesIn = (cell) => spansOf({ prose: cell });

for (const [heading, type] of Object.entries({ Decisions: 'Code', Errors: 'ErrorCode' })) {
  test(`the table of codes has each \`${type}\` once, and no other`, () => {
    const declaration = new RegExp(`(?<=^export type ${type} =)[^;]+`, 'm');
    const [union] = read('pkg/src/generated/protocol.ts').match(declaration);
    const listed = tablesOf('docs/codes.md')[heading].flatMap((row) => namesIn(row.Code));
    assert.deepEqual(listed.sort(), union.match(/\w+/g).sort());
  });
}

const schema = JSON.parse(execFileSync(TOOLGATE, ['schema'], { encoding: 'utf8' }));

/** The part of the schema that each section of keys.md lists. */
const SECTIONS = {
  'Top level': schema,
  Tools: schema.definitions.ToolDoc,
  Rules: schema.definitions.RuleDoc,
  Selectors: schema.definitions.SelectorDoc,
  Conditions: schema.definitions.TestDoc,
  Approval: schema.definitions.ApprovalDoc,
  Limits: schema.definitions.LimitDoc,
  Budgets: schema.definitions.BudgetDoc,
  Prices: schema.definitions.Price,
  Guards: schema.definitions.GuardsDoc,
  Safeguards: schema.definitions.SafeguardsDoc,
  Explanation: schema.definitions.ExplanationDoc,
  Hooks: schema.definitions.HooksDoc,
  Programs: schema.definitions.Program,
  Tests: schema.definitions.CaseDoc,
};

/** The keys at any depth, as dotted paths. It stops at a part that has a section of its own. */
function keysOf(node, prefix = '') {
  if (node.$ref) {
    const target = schema.definitions[node.$ref.split('/').at(-1)];
    return Object.values(SECTIONS).includes(target) ? [] : keysOf(target, prefix);
  }
  const own = Object.entries(node.properties ?? {}).flatMap(([name, child]) => [
    { key: prefix + name, required: node.required?.includes(name), value: child.default },
    ...keysOf(child, `${prefix}${name}.`),
  ]);
  const forms = [node.anyOf, node.allOf, node.oneOf, node.items].flat().filter(Boolean);
  const ofMap = node.additionalProperties ? keysOf(node.additionalProperties, `${prefix}*.`) : [];
  return [...own, ...forms.flatMap((form) => keysOf(form, prefix)), ...ofMap];
}

const keyTables = tablesOf('docs/keys.md');

test('the table of keys has each key of the schema once, and no other', () => {
  assert.deepEqual(Object.keys(keyTables), Object.keys(SECTIONS));
  for (const [heading, part] of Object.entries(SECTIONS)) {
    const listed = keyTables[heading].flatMap((row) => namesIn(row.Key));
    const real = new Set(keysOf(part).map(({ key }) => key));
    assert.deepEqual(listed.sort(), [...real].sort());
  }
});

/** The defaults that an empty policy reports, by section. */
function reportedDefaults() {
  const { approval, guards, safeguards, explanation_required } = loadPolicy('{}').profile;
  return {
    Approval: approval,
    Guards: guards,
    Safeguards: safeguards,
    Explanation: { required: explanation_required },
  };
}

/** A default as the table writes it. */
function written(value) {
  if (value === undefined || value === null || value === '') return 'none';
  return `\`${typeof value === 'string' ? value : JSON.stringify(value).replaceAll('"', '')}\``;
}

test('the table of keys shows the real defaults', () => {
  const reported = reportedDefaults();
  for (const [heading, part] of Object.entries(SECTIONS)) {
    const rows = keyTables[heading];
    for (const { key, required, value } of keysOf(part)) {
      const { Default: shown = 'none' } = rows.find((row) => namesIn(row.Key).includes(key));
      const real = UNREPORTED_DEFAULTS[heading]?.[key]?.is ?? reported[heading]?.[key] ?? value;
      // A table with no column of defaults says in words which nested keys are required.
      if (required && !rows[0].Default && key.includes('.')) continue;
      const asOtherKey = UNREPORTED_DEFAULTS[heading]?.[key]?.shown;
      const expected = required ? 'required' : (asOtherKey ?? written(real));
      assert.equal(shown, expected, `${heading}: ${key}`);
    }
  }
});

for (const [heading, defaults] of Object.entries(UNREPORTED_DEFAULTS)) {
  for (const [key, { is, isNot, observe }] of Object.entries(defaults)) {
    test(`${heading}: leaving out \`${key}\` is the same as writing its default`, async (t) => {
      const without = await observe({}, t);
      assert.deepEqual(await observe({ [key]: is }, t), without);
      assert.notDeepEqual(await observe({ [key]: isNot }, t), without);
    });
  }
}

test("the ABI's calls get the answers in its table", async () => {
  const module = await WebAssembly.compile(readFileSync(join(root, 'pkg/dist/toolgate.wasm')));
  const { exports } = await WebAssembly.instantiate(module);
  const bytes = (at, length) => Buffer.from(exports.memory.buffer, Number(at), Number(length));

  const rows = [...read('docs/abi.md').matchAll(/^\| (\d+) \| `(.*)` \| `(.*)` \|$/gm)];
  assert.ok(rows.length);
  for (const [, target, input, shown] of rows) {
    const at = exports.toolgate_alloc(input.length);
    bytes(at, input.length).write(input);
    const answer = exports.toolgate_call(Number(target), at, input.length);
    assertShown(bytes(answer >> 32n, answer & 0xffffffffn).toString(), shown.replaceAll(' ', ''));
  }
});
