import { visible } from '../text';

/** Backticks around whole words, as the engine writes them. */
const CODE = /(?<=^|[\s(])`([^`]+)`(?=$|[\s.,:;?!)'’])/;

/** One of the engine's sentences, with what it puts in backticks set as code. */
export function Prose({ text }: { text: string }) {
  const pieces = visible(text).split(CODE);
  // A command has backticks of its own, and nothing tells which are the engine's. So all stay.
  if (pieces.some((piece) => piece.includes('`'))) return <>{visible(text)}</>;
  return (
    <>{pieces.map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</>
  );
}
