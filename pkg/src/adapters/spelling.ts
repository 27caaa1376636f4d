/** Shorter names than this are a letter apart by chance. */
const MIN_LETTERS = 4;

/**
 * Whether `written` looks like a try at the tool's `name`: the same but for case, punctuation and a
 * server in front, or one typing slip away. Names that are commonly meant to differ by one
 * character are left alone: `get_user` and `set_user`, `search` and `search2`.
 */
export function isSlipFor(written: string, name: string): boolean {
  const [typed, meant] = [letters(written), letters(name)];
  const bare = letters(written.split(/[/.]/).at(-1) ?? '');
  if (meant && (typed === meant || bare === meant)) return true;
  if (meant.length < MIN_LETTERS) return false;

  // What is left of each, without the start and the end that they share.
  const shorter = Math.min(typed.length, meant.length);
  let start = 0;
  while (start < shorter && typed[start] === meant[start]) start++;
  let end = 0;
  while (start + end < shorter && typed.at(-1 - end) === meant.at(-1 - end)) end++;
  const wrong = typed.slice(start, typed.length - end);
  const right = meant.slice(start, meant.length - end);

  if (/^\d+$/.test(wrong + right)) return false;
  const isAddedOrDropped = wrong.length + right.length === 1;
  const isReplaced = wrong.length === 1 && right.length === 1 && start > 0;
  const isSwapped = wrong.length === 2 && right === `${wrong[1]}${wrong[0]}`;
  return isAddedOrDropped || isReplaced || isSwapped;
}

function letters(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}
