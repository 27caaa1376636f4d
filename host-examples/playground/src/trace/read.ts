const GZIP = [0x1f, 0x8b];

/** A file's text in pieces, unpacked if its first bytes say gzip. `onBytes` hears of the bytes as stored. */
export async function* textOf(file: File, onBytes: (count: number) => void) {
  try {
    const head = new Uint8Array(await file.slice(0, GZIP.length).arrayBuffer());
    const isGzip = GZIP.every((byte, index) => head[index] === byte);
    const stored = slices(file, onBytes);
    const bytes = isGzip ? stored.pipeThrough(new DecompressionStream('gzip')) : stored;
    const text = bytes.pipeThrough(new TextDecoderStream()).getReader();
    for (let next = await text.read(); !next.done; next = await text.read()) yield next.value;
  } catch (error) {
    const why =
      error instanceof DOMException
        ? 'It has changed or moved since it was opened. Drop it in again.'
        : 'Its gzip data is cut short or damaged.';
    throw new Error(`${file.name} cannot be read. ${why}`, { cause: error });
  }
}

/** Small, since gzip can unpack one a thousandfold, and progress is only as fine as they are. */
const SLICE = 32 << 10;

function slices(file: File, onBytes: (count: number) => void) {
  let start = 0;
  return new ReadableStream<BufferSource>({
    async pull(output) {
      if (start >= file.size) return output.close();
      const slice = await file.slice(start, start + SLICE).arrayBuffer();
      start += SLICE;
      onBytes(slice.byteLength);
      output.enqueue(new Uint8Array(slice));
    },
  });
}
