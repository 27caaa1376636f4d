// A LangChain model's reply as the session is told of it.

import type { AIMessage } from 'langchain';
import type { Response } from '../../generated/protocol.js';

/** What a provider adds to a model's name, or takes for its latest: a date, or a revision. */
const SNAPSHOT = /([-@](\d{4}-\d\d-\d\d|\d{8}|\d{3,4}|latest))?(-v\d+:\d+)?$/;

export function nameOfModel(model: object): string | undefined {
  return textOrNone(Object(model).model);
}

/** `asked` is the name of the model that the request was for. */
export function chargeFor(reply: AIMessage, asked: string | undefined): Response {
  const { usage_metadata: usage, response_metadata: metadata } = reply;
  return {
    model: nameToPrice(asked, textOrNone(metadata.model_name) ?? textOrNone(metadata.model)),
    usage: {
      input_tokens: usage?.input_tokens,
      output_tokens: usage?.output_tokens,
      cached_tokens: usage?.input_token_details?.cache_read,
      cache_write_tokens: usage?.input_token_details?.cache_creation || undefined,
    },
  };
}

/** A policy's prices go by the name that the host uses, unless a fallback or a router had another model answer. */
function nameToPrice(asked?: string, answered?: string): string | undefined {
  if (!asked || !answered) return asked ?? answered;
  const [ours, theirs] = [asked.replace(SNAPSHOT, ''), answered.replace(SNAPSHOT, '')];
  // Either may begin with a provider or a region.
  return ours.endsWith(theirs) || theirs.endsWith(ours) ? asked : answered;
}

function textOrNone(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
