// Small conversions to text for people.

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export const number = (value: number): string =>
  value.toLocaleString('en', { maximumFractionDigits: 4 });

export const count = (value: number, noun: string): string =>
  `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

/** Spells out the characters that would hide or reorder what stands around them. */
export function visible(text: string): string {
  return text.replace(/(?![\n\t\u200d])[\p{Cc}\p{Cf}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `⟨U+${code.toString(16).toUpperCase().padStart(4, '0')}⟩`;
  });
}

/** A call's arguments on one line: a lone string as it is, and others by name. */
export function brief(args: Record<string, unknown> = {}): string {
  const [first, ...others] = Object.values(args);
  if (first === undefined) return '';
  if (typeof first === 'string' && !others.length) return first;
  return Object.entries(args)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(' ');
}
