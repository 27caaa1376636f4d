import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inProcess } from './support.js';

test("the manual's examples run", () => {
  const page = readFileSync(new URL('../../docs/javascript.md', import.meta.url), 'utf8');
  const outputs = [...page.matchAll(/^```js\n(.*?)^```/gms)].map(([, source]) => inProcess(source));
  assert.match(outputs[0], /^pretending to run git log \| head\ndeny_rule This call did not run/);
  assert.deepEqual(outputs.slice(1), ['refunded 20\n', 'refunded 20\n']);
});
