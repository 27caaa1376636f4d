// Serves the page, and routes that take and give JSON. Your own web framework takes its place.

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { ToolgateError } from 'toolgate';
import { z } from 'zod';

const MAX_BODY_BYTES = 1 << 20;
const FILES = {
  '/': ['index.html', 'text/html'],
  '/style.css': ['style.css', 'text/css'],
  '/main.js': ['main.js', 'text/javascript'],
  '/chat.js': ['chat.js', 'text/javascript'],
  '/manager.js': ['manager.js', 'text/javascript'],
  '/common.js': ['common.js', 'text/javascript'],
};

/** Gives the address that it listens at. */
export async function serve(routes, port) {
  const server = createServer(async (request, response) => {
    const [status, type, body] = await respond(routes, request).catch(failure);
    response.writeHead(status, {
      'content-type': `${type}; charset=utf-8`,
      'content-security-policy': "default-src 'self'; img-src data:; frame-ancestors 'none'",
    });
    response.end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}/`;
}

async function respond(routes, request) {
  const { method, url, headers } = request;
  // With no sign-in, this and the content type are what keep other sites in the browser out.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(headers.host))
    return refusal(403, 'Use 127.0.0.1.');
  if (method === 'GET' && Object.hasOwn(FILES, url)) {
    const [name, type] = FILES[url];
    return [200, type, await readFile(`${import.meta.dirname}/page/${name}`)];
  }
  if (method !== 'POST' || !Object.hasOwn(routes, url))
    return refusal(404, 'There is no such page.');
  if (headers['content-type'] !== 'application/json') return refusal(415, 'Send JSON.');
  const isSmall = Number(headers['content-length']) <= MAX_BODY_BYTES;
  if (!isSmall) return refusal(413, 'That is too long. Start a new conversation.');
  return [200, 'application/json', JSON.stringify(await routes[url](await json(request)))];
}

function failure(error) {
  if (error instanceof z.ZodError) return refusal(400, z.prettifyError(error));
  const isCallers = [SyntaxError, RangeError].some((kind) => error instanceof kind);
  if (isCallers) return refusal(400, error.message);
  if (error instanceof ToolgateError && error.code !== 'store') return refusal(409, error.message);
  console.error(error);
  return refusal(500, 'Something went wrong.');
}

const refusal = (status, error) => [status, 'application/json', JSON.stringify({ error })];
