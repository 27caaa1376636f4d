// A local stand-in for OpenAI's API, which keeps what it is sent.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const ANSWER = 'A1 is refunded, A2 waits for a manager, and B9 is not your order.';
const USAGE = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };

/** Its first reply makes these `calls`, and each later one says `ANSWER`. */
export async function provider(
  t,
  { calls = [], usage = USAGE, model = 'gpt-5-mini', ...more } = {},
) {
  const made = calls.map(({ id, tool, args }) => ({
    type: 'function_call',
    id: `fc_${id}`,
    call_id: id,
    name: tool,
    arguments: JSON.stringify(args),
    status: 'completed',
  }));
  const content = [{ type: 'output_text', text: ANSWER, annotations: [] }];
  const answer = { type: 'message', id: 'msg', role: 'assistant', status: 'completed', content };
  const choices = [
    { index: 0, finish_reason: 'stop', message: { role: 'assistant', content: ANSWER } },
  ];

  const requests = [];
  const server = createServer(async (request, response) => {
    const count = requests.push(await json(request));
    const head = { id: `resp_${count}`, object: 'response', created_at: 1, status: 'completed' };
    const output = count === 1 && made.length ? made : [answer];
    const body = request.url.endsWith('/chat/completions') ? { choices } : { usage, output };
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ ...head, model, ...body, ...more }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  return { baseURL: `http://127.0.0.1:${server.address().port}/v1`, apiKey: 'none', requests };
}
