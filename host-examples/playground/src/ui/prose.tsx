import { visible } from '../text';

/** One of the engine's sentences, with what it puts in backticks set as code. */
export function Prose({ text }: { text: string }) {
  const pieces = visible(text).split(/`([^`]+)`/);
  return (
    <>{pieces.map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</>
  );
}
