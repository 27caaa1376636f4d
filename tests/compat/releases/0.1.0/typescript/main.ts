// A program that uses all of `toolgate`, `toolgate/slim` and `toolgate/postgres`. Each options object is given
// once with nothing optional in it, and once with everything.

import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import type * as types from 'toolgate';
import {
  ApprovalGate,
  checkPolicy,
  checkPolicyFile,
  DeniedError,
  GuardResult,
  loadPolicy,
  loadPolicyFile,
  MemoryStore,
  policySchema,
  Registry,
  shippedPolicies,
  ToolgateError,
  TraceReader,
  terminalApprover,
} from 'toolgate';
import { PostgresStore } from 'toolgate/postgres';
import * as slim from 'toolgate/slim';

/** Both values are of the type that is named, and they are equal. */
function same<T = never>(actual: NoInfer<T>, expected: NoInfer<T>): void {
  assert.deepEqual(actual, expected);
}

function typed(line: string): types.Streams {
  return { input: new PassThrough().end(`${line}\n`), output: { write: (text: string) => text } };
}

const folder = mkdtempSync(join(tmpdir(), 'toolgate-'));
process.on('exit', () => rmSync(folder, { recursive: true }));
const TEXT = `
tools: { bash: { runs: command }, search: { risk: low } }
deny: [tool(gone)]
tests: [{ name: gone, tool: gone, expect: deny }]`;
const file = join(folder, 'policy.yaml');
writeFileSync(file, TEXT);

// Entry points.
const { resolve } = createRequire(import.meta.url);
slim.init(readFileSync(resolve('toolgate/toolgate.wasm')));
const everything: typeof import('toolgate') = slim;
same<string | undefined>(everything.loadPolicy('manual').profile.name, 'manual');
same<string>(JSON.parse(readFileSync(resolve('toolgate/package.json'), 'utf8')).name, 'toolgate');

// Policies.
const inputs: types.PolicyInput[] = ['manual', new TextEncoder().encode('{}'), { deny: [] }];
const layers: types.Layer[] = [
  ...inputs,
  { policy: TEXT },
  { policy: '{}', name: 'a', untrusted: true },
];
const fileLayers: types.FileLayer[] = [file, { file }, { file, untrusted: true }];
const loading: types.LoadOptions = { files: { 'base.yaml': TEXT } };
const policies: types.Policy[] = [
  loadPolicy(layers, {}),
  loadPolicy('extends: base.yaml', loading),
  loadPolicyFile(file),
  loadPolicyFile(fileLayers),
];
for (const loaded of policies) {
  same<string[]>(loaded.hidden(['gone', 'search']), ['gone']);
  loaded.close();
}
const checked: types.Diagnostic[][] = [
  checkPolicy(TEXT),
  checkPolicy([TEXT], loading),
  checkPolicyFile(file),
  checkPolicyFile([file]),
];
same<number>(checked.flat().filter((it) => it.severity === 'error').length, 0);
same<unknown>(policySchema().title, 'toolgate profile');
same<boolean>(shippedPolicies().manual.length > 0, true);

using policy = loadPolicy(TEXT);
same<types.ShellTool | undefined>(policy.shell, { tool: 'bash', argument: 'command' });
same<types.Profile['approval']['risk_threshold']>(policy.profile.approval.risk_threshold, 'medium');
same<string[]>(policy.hidden(['gone'], 'crm'), ['gone']);
same<(string | undefined)[]>(
  policy.test().map((it: types.TestReport) => it.failure),
  [undefined],
);
same<GuardResult>(policy.checkGuard({ tool: 'search' }), GuardResult.allowed());
same<boolean>(GuardResult.blocked('No.').allowed, false);

// Errors.
assert.throws(
  () => loadPolicy('deni: []'),
  (error) => {
    assert.ok(error instanceof ToolgateError);
    same<[types.ErrorCode, number | undefined, number | undefined]>(
      [error.code, error.line, error.column],
      ['bad_policy', 1, 1],
    );
    const texts: (string | undefined)[] = [error.file, error.hint, error.diagnostics[0].message];
    return error.name === 'ToolgateError' && texts.every(Boolean);
  },
);
same<unknown>(new ToolgateError({ code: 'store', message: 'Down.' }, { cause: 1 }).cause, 1);
same<types.Code>(
  new DeniedError({ decision: 'deny', code: 'refused', reason: 'No.' }).decision.code,
  'refused',
);

// Sessions.
const lines: string[] = [];
const approver: types.Approver = async ({ call }: types.Pending, { signal }) => {
  const edit: types.Resolution = {
    approve: !signal.aborted,
    args: { ...call.args, amount: 20 },
    facts: {},
    budget: { cost: 9 },
    reason: 'Less.',
    no_approver: false,
    by: 'desk',
    role: 'manager',
    remember: 'session',
  };
  return call.tool === 'refund'
    ? { ...edit, remember: undefined, budget: undefined }
    : { approve: false };
};
const host: types.HostOptions = {
  approver,
  onNotice: ({ notice, agent, reason }: types.NoticeRecord) => [notice, agent, reason].join(),
  clock: () => 1000,
  localFiles: false,
};
const context: types.Context = {
  id: 's',
  workspace: '/ws',
  cwd: '/ws',
  home: '/home/dev',
  platform: 'posix',
  case_sensitive: true,
  interactive: true,
  protected: [],
  vars: {},
  labels: { team: 'a' },
  shadow: false,
  match_retries: false,
  tools_only: false,
};
const logging: types.LogOptions = { log: (line: string) => lines.push(line) };
const options: types.SessionOptions = { ...context, ...host };
const callOptions: types.CallOptions<{ amount: number }> = {
  agent: 'root',
  server: 'crm',
  cwd: '/ws',
  links: {},
  globs: {},
  facts: async ({ amount }) => ({ amount }),
  risk: 'high',
  requires_approval: true,
  is_write: true,
  annotations: {},
  defer_risk: false,
};

async function drive(session: types.BaseSession): Promise<void> {
  const refund = session.wrap(
    'refund',
    ({ amount }: { amount: number }, unit: string) => `${amount}${unit}`,
    callOptions,
  );
  same<string>(await refund({ amount: 200 }, '€'), '20€');
  same<number>(await session.wrap('search', () => 1, {})({}), 1);
  await assert.rejects(session.wrap('gone', () => 1)({}), DeniedError);

  const call: types.ToolCall<{ q: string }> = { tool: 'search', args: { q: 'a' } };
  const done: types.Outcome<string> = await session.run(
    { ...call, id: 'c', facts: {} },
    async ({ q }) => q,
  );
  assert.ok(done.status === 'done');
  same<[string, types.Receipt | types.Failure]>([done.output, done.receipt], ['a', { ok: true }]);
  const failed = await session.run(call, () => Promise.reject(7));
  same<unknown>(failed.status === 'failed' && failed.receipt && failed.error, 7);
  same<'denied' | 'done' | 'failed'>(
    (await session.run({ tool: 'gone', args: {} }, () => 1)).status,
    'denied',
  );

  const decision: types.AnswerTo<{ event: 'turn' }> = await session.send({
    event: 'call',
    id: 'd',
    tool: 'deploy',
  });
  same<types.Verdict>(decision.decision, 'ask');
  same<boolean>((await session.send({ event: 'grant', rule: 'tool(a)' })).ok, true);
  same<string>((await session.pending())[0].call.id, 'd');
  const tried: types.CallToExplain = { tool: 'gone' };
  same<types.Code>(
    (await session.explain({ ...tried, agent: 'root', at: 1000 })).decision.code,
    'deny_rule',
  );
  await session.replacePolicy(loadPolicy('manual'));
}

using session: types.Session = policy.session({ ...options, ...logging });
await drive(session);
same<types.Receipt | types.Failure>(session.handle({ event: 'step' }), { ok: true });
same<string>(session.handleJson('{"event":"step"}'), '{"ok":true}');
same<types.Grant[]>(session.grants(1000), session.grants());
same<types.Pending[]>(session.pending(1000), session.status(1000).pending);
same<types.Verdict>(session.explain({ tool: 'b' }).decision.decision, 'ask');
same<boolean>(session.lost, false);
const snapshot: string = session.snapshot();
const restored = [
  policy.restore(snapshot),
  policy.restore(snapshot, {}),
  policy.restore(snapshot, { ...host, log: join(folder, 'log') }),
];
for (const again of restored) same<string | undefined>(again.status().id, 's');
for (const plain of [
  policy.session(),
  policy.session({}),
  policy.session({ approver: () => true }),
])
  plain.close();

// Stores. This one has only the methods that were required.
const memory = new MemoryStore({ clock: () => 1000 });
const store: types.Store = {
  transact: (id: string, step: types.Step) =>
    memory.transact(id, (state: string | undefined, now?: number): types.Commit | undefined =>
      step(state, now),
    ),
  async session(id: string): Promise<types.SessionRecord | undefined> {
    const found = await memory.session(id);
    if (!found) return undefined;
    const { snapshot, labels, seq, head, updated_at, now } = found;
    const record: types.SessionRecord = { snapshot, labels, seq, head, updated_at };
    return { ...record, now };
  },
  sessions: (): Promise<string[]> => memory.sessions(),
  log: (id: string): Promise<string[]> => memory.log(id),
  async pending(filter?: types.PendingFilter): Promise<types.StoredPending[]> {
    const all = await memory.pending(filter);
    return all.map(({ session, labels, request, agent, at, call, ask }) => ({
      session,
      labels,
      request,
      agent,
      at,
      call,
      ask,
    }));
  },
  prune: (idle: number): Promise<number> => memory.prune(idle),
};
await drive(await policy.storedSession(store, options));
const stored: types.StoredSession = await policy.resume(store, 's', host);
const [{ request }] = await store.pending({});
same<number>((await store.pending({ labels: { team: 'a' }, request })).length, 1);
same<[string, boolean]>(
  [stored.id, (await policy.storedSession(store, { id: 's' })).resumed],
  ['s', true],
);
same<types.Receipt | types.Failure>(await stored.handle({ event: 'step' }), { ok: true });
same<string>(await stored.handleJson('{"event":"step"}'), '{"ok":true}');
same<types.Grant[]>(await stored.grants(1000), (await stored.status(1000)).grants);
same<types.Pending[]>(await stored.pending(1000), await stored.pending());
same<string | undefined>(
  await (await policy.resume(store, 's')).snapshot(),
  (await store.session('s'))?.snapshot,
);
for (const other of [new MemoryStore(), new MemoryStore({})]) {
  same<string[]>([(await policy.storedSession(other)).id], await other.sessions());
}

// `released.test.js` runs this store against a real server.
export async function withPostgres(pool: import('pg').Pool): Promise<types.Store> {
  await using byUrl = new PostgresStore('postgres://127.0.0.1/postgres');
  await byUrl.close();
  return new PostgresStore(pool);
}
same<string>(typeof PostgresStore, 'function');

// Traces.
const everyOption: types.TraceReaderOptions = {
  task: 'replay',
  workspace: '/ws',
  home: '/home/dev',
  limit: 5,
  max_sessions: 8,
  rows: true,
  by: 'team',
  against: loadPolicy('manual'),
  verify: true,
  heads: {},
  false_stop_rate: undefined,
};
using reader = new TraceReader(policy, everyOption);
const rows: types.TraceRow[] = [
  ...reader.feed(lines.join('\n'), 'log'),
  ...reader.feed('\n'),
  ...reader.end(),
];
const report: types.TraceReport = reader.finish();
same<[string | undefined, number | undefined]>(
  [rows[0].tool, report.verification?.reproduced],
  ['crm/refund', lines.length],
);
for (const unused of [new TraceReader(policy), new TraceReader(policy, {})]) unused.close();

// The pieces alone.
using registry = new Registry();
const profiles: types.Profile[] = [
  registry.create({ name: 'mine' }),
  registry.update('name: mine'),
  registry.get('mine'),
];
registry.setDefault('mine');
profiles.push(registry.effective(), registry.effective({}), registry.policy('mine').profile);
same<(string | undefined)[]>([...new Set(profiles.map((it) => it.name))], ['mine']);
same<string | undefined>(
  registry.effective({ plan: 'auto', action: 'manual', project: 'manual' }).name,
  'auto',
);
same<GuardResult>(
  registry.evaluateGuard('mine', { tool: 'a', is_write: true, cost_so_far: 1, calls_so_far: 1 }),
  GuardResult.allowed(),
);
registry.setDefault(null);
registry.delete('mine');
same<boolean>(
  registry.list().every((it) => it.built_in),
  true,
);
new Registry().close();

const settings: types.ApprovalGateOptions = {
  auto_approve: false,
  risk_threshold: 'high',
  tool_overrides: {},
  ...typed('y'),
};
const gate = new ApprovalGate(settings);
same<boolean>(await gate.approved('deploy', { to: 'a' }, 'high', true), true);
same<types.GateDecision | undefined>(gate.lastDecision, {
  tool: 'deploy',
  approved: true,
  code: 'approved',
});
for (const plain of [new ApprovalGate(), new ApprovalGate({})])
  same<boolean>(await plain.approved('look'), true);

const approvers: types.Approver[] = [
  terminalApprover({ ...typed('y'), by: 'me', role: 'ops' }),
  terminalApprover(),
  terminalApprover({}),
];
same<number>(await policy.session({ approver: approvers[0] }).wrap('deploy', () => 1)({}), 1);
