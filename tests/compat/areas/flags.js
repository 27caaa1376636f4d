// Each subcommand's flags, short forms, values, defaults and required arguments, as its help gives them.

import { run } from '../support/build.js';

export function observe({ command }) {
  const help = (...args) => run(command, [...args, '-h'], { env: { COLUMNS: '1000' } });
  const commands = { toolgate: surface(help()) };
  for (const row of rows(help(), 'Commands')) {
    const [name] = row.split(' ');
    if (name !== 'help') commands[name] = surface(help(name));
  }
  return commands;
}

/** The rows under a heading, each on one line. */
function rows(help, heading) {
  const section = help.split('\n\n').find((it) => it.startsWith(`${heading}:\n`)) ?? '';
  const joined = section.replace(/\n {7,}/g, ' ');
  return joined
    .split('\n')
    .slice(1)
    .map((row) => row.trim())
    .filter(Boolean);
}

function surface(help) {
  const values = (row) => row.match(/\[possible values: (.*?)\]/)?.[1].split(', ');
  const usage = help.match(/^Usage: (.*)/m)[1];
  const found = { required: usage.replace(/\[.*?\]/g, '').match(/<.*?>/g)?.length ?? 0 };
  rows(help, 'Arguments').forEach((row, index) => {
    found[`argument ${index + 1}`] = {
      repeats: /^\S+\.\.\./.test(row) || undefined,
      values: values(row),
    };
  });
  for (const row of rows(help, 'Options')) {
    const [, short, long, value] = row.match(/^(?:(-\w), )?(--[\w-]+)(?: (<|\[<))?/);
    const takes = { '<': 'a value', '[<': 'a value or none' }[value] ?? 'no value';
    const byDefault = row.match(/\[default: (.*?)\]/)?.[1];
    found[long] = { short, takes, values: values(row), default: byDefault };
  }
  // A key without a value is no part of the record.
  return JSON.parse(JSON.stringify(found));
}
