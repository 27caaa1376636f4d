// All that a reload or a link brings back. Each field is text, so that one check covers them all.

import { batch, signal } from '@preact/signals';
import { EXAMPLES, type Example, type Sample } from '../examples';

const FIRST = {
  policy: EXAMPLES.developer.policy,
  example: 'developer',
  tab: 'try',
  mode: 'command',
  command: '',
  tool: 'read_file',
  args: '{ "path": "../notes.txt" }',
  scenario: 'loop',
};

export type Fields = typeof FIRST;
const NAMES = Object.keys(FIRST) as (keyof Fields)[];

export const draft = {
  policy: signal(FIRST.policy),
  example: signal(FIRST.example),
  tab: signal(FIRST.tab),
  mode: signal(FIRST.mode),
  command: signal(FIRST.command),
  tool: signal(FIRST.tool),
  args: signal(FIRST.args),
  scenario: signal(FIRST.scenario),
};

export function exampleNamed(name: string): Example {
  return Object.entries(EXAMPLES).find(([key]) => key === name)?.[1] ?? EXAMPLES.developer;
}

const callOf = (sample: Sample) => ({ ...sample, mode: 'command' in sample ? 'command' : 'tool' });

export function trySample(sample: Sample): void {
  assign(callOf(sample));
}

/** The fields that opening an example sets. The other mode's call goes with the draft it was in. */
export function exampleFields(name: string): Partial<Fields> {
  const { policy, samples } = exampleNamed(name);
  const { command, tool, args } = FIRST;
  return { policy, example: name, command, tool, args, ...callOf(samples[0]) };
}

export const firstDraft = (): Fields => ({ ...FIRST, ...exampleFields(FIRST.example) });

/** A whole draft from a link or from storage. What it leaves out is as its example has it. */
export function readDraft(found: unknown): Fields {
  const given: Record<string, unknown> = { ...(found as object) };
  if (typeof given.policy !== 'string') throw new TypeError('It holds no policy.');
  const example = typeof given.example === 'string' ? given.example : FIRST.example;
  return { ...FIRST, ...exampleFields(example), ...known(given) };
}

export function snapshot(): Fields {
  return Object.fromEntries(NAMES.map((name) => [name, draft[name].value])) as Fields;
}

export function assign(fields: Record<string, unknown>): void {
  const values = known(fields);
  batch(() => {
    for (const name of NAMES) {
      const value = values[name];
      if (value !== undefined) draft[name].value = value;
    }
  });
}

/** The fields that a draft has, with line ends as the editor keeps them. */
function known(fields: Record<string, unknown>): Partial<Fields> {
  const values: Partial<Fields> = {};
  for (const name of NAMES) {
    const value = fields[name];
    if (typeof value === 'string') values[name] = value.replace(/\r\n?/g, '\n');
  }
  return values;
}

/** The fields that a person types. The others are a click away. */
const TYPED = ['policy', 'command', 'tool', 'args'] as const;

export const hasSameText = (one: Fields, other: Fields): boolean =>
  TYPED.every((name) => one[name] === other[name]);

/** Whether a draft holds any text that did not come with the page. */
export function holdsWork(fields: Fields): boolean {
  const examples: Example[] = Object.values(EXAMPLES);
  const shipped: Partial<Fields>[] = [FIRST, ...examples, ...examples.flatMap((it) => it.samples)];
  return TYPED.some((name) => fields[name] && !shipped.some((it) => it[name] === fields[name]));
}
