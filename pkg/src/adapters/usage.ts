// The tokens that a model request is charged: those that its provider reports, or else an estimate.

import { CHARS_PER_TOKEN, type Usage } from '../generated/protocol.js';

/** For a reply that was cut short. Providers bill one, but report usage only at its end. */
export function estimatedUsage(inputChars: number, outputChars: number): Usage {
  return {
    input_tokens: Math.ceil(inputChars / CHARS_PER_TOKEN),
    output_tokens: Math.ceil(outputChars / CHARS_PER_TOKEN),
  };
}
