// Turns a file into text, a piece at a time: plain or gzip, in UTF-8 or in marked UTF-16.

import {
  Z_BUF_ERROR,
  Z_NO_FLUSH,
  Z_OK,
  Z_STREAM_END,
  ZStream,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
} from 'pako';
import type { Source } from './input';

type Bytes = AsyncIterable<Uint8Array>;

const GZIP_MARK = [0x1f, 0x8b];
/** zlib's way to ask for gzip, with the largest window. */
const GZIP_WINDOW_BITS = 16 + 15;
const LINE_FEED = 0x0a;
const PIECE_BYTES = 256 << 10;
/** Smaller, since gzip unpacks to many times its size, and progress is only as fine as a slice. */
const GZIP_SLICE_BYTES = 32 << 10;

const CUT_SHORT = 'is cut short, and was read as far as it goes.';
const DAMAGED = 'has damaged gzip data, and was read up to where that shows.';
const UNREADABLE = 'cannot be read. If it has changed since you opened it, open it again.';

interface Listener {
  /** Hears of the bytes as they are stored. */
  onBytes: (count: number) => void;
  onWarning: (warning: string) => void;
}

/** A file that goes wrong ends early, with a warning. */
export async function* textOf({ path, file }: Source, { onBytes, onWarning }: Listener) {
  const warn = (fault: string) => onWarning(`${path} ${fault}`);
  try {
    const head = new Uint8Array(await file.slice(0, GZIP_MARK.length).arrayBuffer());
    if (GZIP_MARK.every((byte, index) => head[index] === byte)) {
      yield* decoded(unpacked(slices(file, GZIP_SLICE_BYTES, onBytes), warn));
    } else {
      yield* decoded(slices(file, PIECE_BYTES, onBytes));
    }
  } catch {
    warn(UNREADABLE);
  }
}

async function* slices(file: File, size: number, onBytes: Listener['onBytes']): Bytes {
  for (let start = 0; start < file.size; start += size) {
    const slice = await file.slice(start, start + size).arrayBuffer();
    onBytes(slice.byteLength);
    yield new Uint8Array(slice);
  }
}

/**
 * The browser's `DecompressionStream` refuses a second member. pako's `Inflate` silently stops
 * where a member and a slice end together, so this drives pako's zlib itself.
 */
async function* unpacked(stored: Bytes, warn: (fault: string) => void): Bytes {
  const stream = new ZStream();
  let status = zlibInflateInit2(stream, GZIP_WINDOW_BITS);
  for await (const input of stored) {
    Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    do {
      if (status === Z_STREAM_END) zlibInflateReset(stream);
      const output = new Uint8Array(PIECE_BYTES);
      Object.assign(stream, { output, next_out: 0, avail_out: output.length });
      status = zlibInflate(stream, Z_NO_FLUSH);
      if (stream.next_out) yield output.subarray(0, stream.next_out);
      if (status !== Z_OK && status !== Z_BUF_ERROR && status !== Z_STREAM_END)
        return warn(DAMAGED);
    } while (stream.avail_in > 0 || (stream.avail_out === 0 && status !== Z_STREAM_END));
  }
  if (status !== Z_STREAM_END) warn(CUT_SHORT);
}

async function* decoded(bytes: Bytes): AsyncIterable<string> {
  let decode: Decode | undefined;
  for await (const piece of bytes) {
    decode ??= decoderFor(piece);
    yield decode(piece);
  }
  if (decode) yield decode();
}

/** It drops a byte order mark. With no piece, it ends the text. */
type Decode = (piece?: Uint8Array) => string;

function decoderFor([first, second]: Uint8Array): Decode {
  if (first === 0xff && second === 0xfe) return decoder('utf-16le');
  if (first === 0xfe && second === 0xff) return decoder('utf-16be');
  return utf8Decoder();
}

function decoder(encoding: string, options?: TextDecoderOptions): Decode {
  const browsers = new TextDecoder(encoding, options);
  return (piece) => browsers.decode(piece, { stream: piece !== undefined });
}

/**
 * The usual U+FFFD for a stray byte would pass unnoticed in a string. Its line gets a NUL instead,
 * which no JSON holds, so the engine names that line.
 */
function utf8Decoder(): Decode {
  let strict = decoder('utf-8', { fatal: true });
  const decodeLine: Decode = (line) => {
    try {
      return strict(line);
    } catch {
      strict = decoder('utf-8', { fatal: true });
      return `\0${new TextDecoder().decode(line)}`;
    }
  };
  return (piece) => (piece ? [...linesOf(piece)].map(decodeLine).join('') : decodeLine());
}

function* linesOf(bytes: Uint8Array): Iterable<Uint8Array> {
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(LINE_FEED, start) + 1 || bytes.length;
    yield bytes.subarray(start, end);
    start = end;
  }
}
