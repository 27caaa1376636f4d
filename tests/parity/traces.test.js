// An extra suite on real agent runs, which are other people's data and not in this repository.

import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { loadPolicy } from 'toolgate';
import { withoutPython } from '../python.js';
import { assertSame, evalInNode, evalInRust, inPython, root } from './hosts.js';

const runs = join(process.env.TOOLGATE_TRACES ?? join(root, '../shared/traces'), 'runs');
const skip = !existsSync(runs) && `there are no traces in ${runs}; set TOOLGATE_TRACES`;

for (const name of ['full-auto', 'cautious']) {
  test(`the hosts give the same bytes for real runs under ${name}`, { skip }, (t) => {
    let count = 0;
    for (const file of readdirSync(runs).filter((file) => file.endsWith('.jsonl.gz'))) {
      const events = gunzipSync(readFileSync(join(runs, file)))
        .toString()
        .trimEnd()
        .split('\n');
      const inNode = evalInNode(loadPolicy(name).session(), events);
      assertSame(inNode, evalInRust(name, events), events, file);
      if (!withoutPython) {
        const [{ answers }] = inPython('handle', [{ policy: name, events }]);
        assertSame(answers, inNode, events, `${file}, in Python`);
      }
      count += events.length;
    }
    assert.ok(count > 0);
    t.diagnostic(`${count} events`);
  });
}
