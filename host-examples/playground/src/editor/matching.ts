// Chooses the completions that fit a word, which may be half typed or misspelt.

import type { Completion } from '@codemirror/autocomplete';

/** A completion's label without its `(…)`. */
export const nameOf = ({ label }: Completion): string => label.replace(/\(.*/, '');

/** `typed` is the part of `word` before the cursor. The first way that finds anything counts. */
export function matching(options: Completion[], word: string, typed: string): Completion[] {
  const [whole, start] = [word.toLowerCase(), typed.toLowerCase()];
  const ways = [
    (name: string) => name.startsWith(start),
    (name: string) => name.includes(whole),
    (name: string) => isTypo(whole, name),
    (name: string) => isTypo(whole, name.slice(0, whole.length)),
    (name: string) => isShorthand(whole, name),
  ];
  for (const fits of ways) {
    const found = options.filter((option) => fits(nameOf(option)));
    if (found.length) return found.sort(byLikeness(whole, start));
  }
  return [];
}

/** A start of a name lists them by the alphabet. Any other word lists the closest first. */
function byLikeness(whole: string, start: string) {
  const rank = (option: Completion) => {
    const name = nameOf(option);
    if (name === whole) return -2;
    if (whole === start && name.startsWith(whole)) return -(option.boost ?? 0);
    return distance(whole, name);
  };
  return (one: Completion, other: Completion) =>
    rank(one) - rank(other) || one.label.localeCompare(other.label, 'en');
}

/** One slip is forgiven in a word of three letters, and two in a word of six. */
export function isTypo(word: string, name: string): boolean {
  return distance(word, name) <= Math.min(Math.floor(word.length / 3), 2);
}

/** As `mtc` is of `max_total_cost`. */
function isShorthand(word: string, name: string): boolean {
  let found = 0;
  for (const letter of name) if (letter === word[found]) found++;
  return name[0] === word[0] && found === word.length;
}

/** How many letters must be added, dropped, changed or swapped to make one word the other. */
function distance(one: string, other: string): number {
  const table: number[][] = [];
  const at = (i: number, j: number) => (i && j ? (table[i - 1]?.[j - 1] ?? 0) : i + j);
  for (let i = 1; i <= one.length; i++) {
    const row: number[] = [];
    table.push(row);
    for (let j = 1; j <= other.length; j++) {
      const change = one[i - 1] === other[j - 1] ? 0 : 1;
      const steps = [at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + change];
      const isSwap = i > 1 && j > 1 && one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1];
      if (isSwap) steps.push(at(i - 2, j - 2) + 1);
      row.push(Math.min(...steps));
    }
  }
  return at(one.length, other.length);
}
