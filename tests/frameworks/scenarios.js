// The scenarios that every framework has to pass, plain and streaming, in memory and in a store.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { loadPolicy, MemoryStore } from 'toolgate';
import approvals, { acrossProcesses, slowToClaim } from './scenarios/approvals.js';
import children from './scenarios/children.js';
import contexts from './scenarios/contexts.js';
import decisions from './scenarios/decisions.js';
import explanations from './scenarios/explanations.js';
import facts from './scenarios/facts.js';
import limits from './scenarios/limits.js';
import names from './scenarios/names.js';
import outcomes from './scenarios/outcomes.js';
import repeats, { repeatedElsewhere } from './scenarios/repeats.js';
import servers from './scenarios/servers.js';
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
        for (const set of [
          decisions,
          approvals,
          facts,
          repeats,
          names,
          explanations,
          children,
          outcomes,
          limits,
        ])
          set(start, driver);
      });
    }

    test(`${framework}, ${mode}: a paused run resumes in a new process, once`, async (t) => {
      const { session, file } = await sessionInFile(t);
      await acrossProcesses(new Conversation(driver, stream, session), { framework, stream, file });
    });
  }

  test(`${framework}: a remembered approval runs once, though another worker is slow to claim it`, async () => {
    const store = new MemoryStore();
    const worker = async () =>
      new Conversation(driver, false, await loadPolicy(SHOP).storedSession(store, { id: 'chat' }));
    await slowToClaim(await worker(), await worker());
  });

  describe(`${framework}, on a server`, () => servers(driver));

  describe(`${framework}, a queued tool's context`, () => contexts(driver));

  test(`${framework}: a queued call that a new process repeats waits as one request`, async (t) => {
    const { session, file } = await sessionInFile(t);
    await repeatedElsewhere(new Conversation(driver, false, session), { framework, file });
  });
}

async function sessionInFile(t) {
  const folder = mkdtempSync(join(tmpdir(), 'toolgate-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'session.json');
  return { file, session: await loadPolicy(SHOP).storedSession(fileStore(file), { id: 'chat' }) };
}
