// A scripted model on loopback, in the wire format of each agent's provider.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const named = (events) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

/** A tool that takes free text, such as a patch or a script, has that text for its `args`. */
function responsesCall({ namespace, tool, args }, id) {
  const call = { call_id: `call_${id}`, name: tool, namespace };
  if (typeof args === 'string') return { type: 'custom_tool_call', ...call, input: args };
  return { type: 'function_call', ...call, arguments: JSON.stringify(args) };
}

/** Each turns a step, `{ tool, args }` or nothing for a last word, into a stream of events. */
const formats = {
  '/v1/messages': (step, id, usage = { input_tokens: 1, output_tokens: 1 }) => {
    const message = { id, type: 'message', role: 'assistant', model: 'scripted', content: [] };
    const [block, delta] = step
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: step.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(step.args) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'Done.' },
        ];
    return named([
      { type: 'message_start', message: { ...message, usage: { ...usage, output_tokens: 1 } } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: step ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]);
  },
  '/v1/responses': (step, id) => {
    const item = step
      ? responsesCall(step, id)
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    return named([
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, output: [item] } },
    ]);
  },
  ':streamGenerateContent': (step) => {
    const part = step ? { functionCall: { name: step.tool, args: step.args } } : { text: 'Done.' };
    const candidate = { content: { role: 'model', parts: [part] }, finishReason: 'STOP' };
    return `data: ${JSON.stringify({ candidates: [candidate] })}\n\n`;
  },
};

/** Plays `steps` in order. A step that is a function is called with the request's text first. */
export async function scriptedModel(steps, usage) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const [path] = request.url.split('?');
    const format = Object.entries(formats).find(([ending]) => path.endsWith(ending))?.[1];
    const body = await text(request);
    if (!format || request.method !== 'POST') return response.writeHead(404).end();
    const next = steps[requests.length];
    const id = `r${requests.push(body)}`;
    const step = typeof next === 'function' ? await next(body) : next;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(format(step, id, usage));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close(),
  };
}
