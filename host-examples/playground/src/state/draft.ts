// All that a reload or a link brings back. Each field is text, so that one check covers them all.

import { batch, signal } from '@preact/signals';
import { EXAMPLES, type Example, type Sample } from '../examples';

export const draft = {
  policy: signal(EXAMPLES.developer.policy),
  example: signal('developer'),
  tab: signal('try'),
  mode: signal('command'),
  command: signal(''),
  tool: signal('read_file'),
  args: signal('{ "path": "../notes.txt" }'),
  scenario: signal('loop'),
};

export function exampleNamed(name: string): Example {
  return Object.entries(EXAMPLES).find(([key]) => key === name)?.[1] ?? EXAMPLES.developer;
}

export function trySample(sample: Sample): void {
  assign({ ...sample, mode: 'command' in sample ? 'command' : 'tool' });
}

export function openExample(name: string): void {
  const { policy, samples } = exampleNamed(name);
  batch(() => {
    assign({ policy, example: name });
    trySample(samples[0]);
  });
}

export function snapshot(): Record<string, string> {
  return Object.fromEntries(Object.entries(draft).map(([name, field]) => [name, field.value]));
}

/** Takes the fields that it knows, with line ends as the editor keeps them. */
export function assign(fields: Record<string, unknown>): void {
  batch(() => {
    for (const [name, field] of Object.entries(draft)) {
      const value = fields[name];
      if (typeof value === 'string') field.value = value.replace(/\r\n?/g, '\n');
    }
  });
}
