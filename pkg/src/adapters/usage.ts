// The tokens that a model request is charged: those that its provider reports, or else an estimate.

import type { Usage } from '../generated/protocol.js';

/** The rate at which the core turns `input_chars` into tokens. */
const CHARS_PER_TOKEN = 4;

/** For a reply that was cut short. Providers bill one, but report usage only at its end. */
export function estimatedUsage(inputChars: number, outputChars: number): Usage {
  return {
    input_tokens: Math.ceil(inputChars / CHARS_PER_TOKEN),
    output_tokens: Math.ceil(outputChars / CHARS_PER_TOKEN),
  };
}
