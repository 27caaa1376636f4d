// The scenarios that every framework has to pass, plain and streaming, in memory and in a store.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { loadPolicy, MemoryStore } from 'toolgate';
import approvals, { acrossProcesses } from './scenarios/approvals.js';
import children from './scenarios/children.js';
import decisions from './scenarios/decisions.js';
import explanations from './scenarios/explanations.js';
import { Conversation, fileStore, SHOP } from './world.js';

const SESSIONS = {
  'in memory': (policy, options) => policy.session(options),
  'in a store': (policy, options) => policy.storedSession(new MemoryStore(), options),
};

export function scenarios(framework, driver) {
  for (const stream of [false, true]) {
    const mode = stream ? 'streaming' : 'plain';
    for (const [kept, open] of Object.entries(SESSIONS)) {
      /** A conversation under the shop's policy with these changes. */
      const start = async (changes, { tools, ...options } = {}) => {
        const session = await open(loadPolicy({ ...SHOP, ...changes }), options);
        return { session, chat: new Conversation(driver, stream, session, { tools }) };
      };
      describe(`${framework}, ${mode}, ${kept}`, () => {
        for (const set of [decisions, approvals, explanations, children]) set(start, driver);
      });
    }

    test(`${framework}, ${mode}: a paused run resumes in a new process, once`, async (t) => {
      const folder = mkdtempSync(join(tmpdir(), 'toolgate-'));
      t.after(() => rmSync(folder, { recursive: true }));
      const file = join(folder, 'session.json');
      const session = await loadPolicy(SHOP).storedSession(fileStore(file), { id: 'chat' });
      await acrossProcesses(new Conversation(driver, stream, session), { framework, stream, file });
    });
  }
}
