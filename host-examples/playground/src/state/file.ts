// Opens a policy file from the visitor's disk.

import { messageOf } from '../text';
import { notice } from './notice';
import { replaceDraft } from './replace';

/** The engine's largest policy is 1 MiB, which is twice that in UTF-16, after its mark. */
const MAX_BYTES = (2 << 20) + 2;

export const isPolicyFile = ({ name }: File): boolean => /\.ya?ml$/i.test(name);

/** Opens the first of the files as the policy, or says why it cannot. */
export async function openPolicy([file, ...others]: File[]): Promise<void> {
  if (!file) return;
  let policy: string;
  try {
    policy = await textOf(file);
  } catch (error) {
    notice.value = { text: `\`${file.name}\` was not opened. ${messageOf(error)}` };
    return;
  }
  const rest = others.length ? ' The editor holds one policy, so the others were left out.' : '';
  const news = `\`${file.name}\` is open.${rest}`;
  notice.value = undefined;
  replaceDraft({ policy }, news);
  notice.value ??= { text: news };
}

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error('It is too large: a policy holds at most 1 MiB.');
  const buffer = await file.arrayBuffer().catch(() => {
    throw new Error('The browser could not read it.');
  });
  const text = decode(new Uint8Array(buffer));
  if (text === undefined || text.includes('\0')) {
    throw new Error('It is not text. A policy is YAML or JSON, saved as UTF-8 or UTF-16.');
  }
  return text;
}

/** The decoder drops a byte order mark. */
function decode(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** As YAML tells it: by the mark, or else by the zero half of the first character. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}
