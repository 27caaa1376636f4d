// A link holds a draft in its fragment, which browsers send to no server.

import type { Fields } from './draft';
import { loaded } from './policy';

export const PREFIX = '#v1=';
/** Above the largest policy that loads, and far below what a crafted link could inflate to. */
const MAX_BYTES = 4 << 20;

/** The part of a draft that its owner can see. A call that is out of sight may hold a token. */
export function onScreen(fields: Fields): Partial<Fields> {
  const { policy, example, tab, mode, command, tool, args, scenario } = fields;
  const always = { policy, example, tab };
  // Until a policy loads, no view is shown.
  if (!loaded.value) return always;
  if (tab === 'session') return { ...always, scenario };
  if (tab !== 'try') return always;
  return mode === 'tool' ? { ...always, mode, tool, args } : { ...always, mode, command };
}

export async function linkTo(fields: Partial<Fields>): Promise<string> {
  const json = JSON.stringify(fields);
  const packed = new Blob([json]).stream().pipeThrough(new CompressionStream('deflate'));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  const fragment = base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
  return new URL(PREFIX + fragment, location.href).href;
}

export async function readLink(fragment: string): Promise<string> {
  const base64 = fragment.slice(PREFIX.length).replaceAll('-', '+').replaceAll('_', '/');
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  let size = 0;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  const bounded = new WritableStream<Uint8Array<ArrayBuffer>>({
    write(chunk) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new RangeError('The link is too large.');
      chunks.push(chunk);
    },
  });
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'));
  await unpacked.pipeTo(bounded);
  return new Blob(chunks).text();
}
