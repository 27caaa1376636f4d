// Lays out a call's arguments, so that they can be read and searched as they were meant.

/** One value, named by its dotted path, as a policy would name it. */
export type Argument = [name: string, text: string];

/** What a call is known by comes before the text that it carries. */
const isTelling = ([name]: Argument): boolean => /(command|cmd|path|url)(\.\d+)?$/.test(name);

export function argumentsOf(json = '{}'): Argument[] {
  const all = Object.entries(JSON.parse(json, keepDigits)).flatMap(leavesOf);
  return [...all.filter(isTelling), ...all.filter((argument) => !isTelling(argument))];
}

/** JavaScript rounds an integer above 2^53, so a number stays as it was written. */
function keepDigits(_name: string, value: unknown, context?: { source?: string }): unknown {
  if (typeof value !== 'number') return value;
  // An older browser does not give the source.
  return context?.source ?? (Math.abs(value) > Number.MAX_SAFE_INTEGER ? `about ${value}` : value);
}

function leavesOf([name, value]: [string, unknown]): Argument[] {
  const inner = value && typeof value === 'object' ? Object.entries(value) : [];
  if (inner.length) return inner.flatMap(([key, item]) => leavesOf([`${name}.${key}`, item]));
  return [[name, typeof value === 'string' && value ? value : JSON.stringify(value)]];
}
