// An MCP server on standard input and output, whose tools only say that they ran.

import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: {} };
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'database', version: '1' },
  }),
  'tools/list': () => ({
    tools: ['drop-table', 'read.rows'].map((name) => ({ name, inputSchema })),
  }),
  'tools/call': ({ name }) => ({ content: [{ type: 'text', text: `${name} ran` }] }),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = METHODS[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: 'No such method.' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
