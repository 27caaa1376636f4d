// A LangChain model's reply as the session is told of it.

import type { AIMessage } from 'langchain';
import type { Response } from '../../generated/protocol.js';
import { request } from '../../module.js';

export function nameOfModel(model: object): string | undefined {
  return textOrNone(Object(model).model);
}

/** `asked` is the name of the model that the request was for. */
export function chargeFor(reply: AIMessage, asked: string | null = null): Response {
  const { usage_metadata: usage, response_metadata: metadata } = reply;
  const answered = textOrNone(metadata.model_name) ?? textOrNone(metadata.model) ?? null;
  return {
    model: request<string | null>({ adapter: { priced: { asked, answered } } }) ?? undefined,
    usage: {
      input_tokens: usage?.input_tokens,
      output_tokens: usage?.output_tokens,
      cached_tokens: usage?.input_token_details?.cache_read,
      cache_write_tokens: usage?.input_token_details?.cache_creation || undefined,
    },
  };
}

function textOrNone(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
