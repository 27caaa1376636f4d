// Random policies, between them using every key of the format.

const BUILT_INS = ['manual', 'cautious', 'trusted', 'auto', 'full-auto'];

const TOOLS = {
  bash: { runs: 'command' },
  exec: { runs: 'command', cwd: 'directory' },
  pwsh: { runs: 'command', dialect: 'powershell' },
  read_file: { reads: 'path' },
  grep: { reads: 'path?', recursive: true, filter: 'glob' },
  resource: { opens: 'uri', risk: 'medium' },
  write_file: { writes: 'path' },
  apply_patch: { patches: 'patch' },
  web: { fetches: 'url' },
  editor: [{ when: { mode: { eq: 'view' } }, reads: 'path' }, { writes: 'path' }],
  refund: { risk: 'high', cost: 0.01, is_write: true },
  send_email: { risk: 'medium' },
  export: { risk: 'low', requires_approval: true },
  search: { risk: 'low', cost: 0.1 },
  job_status: { risk: 'low', is_write: false },
  'crm/get_*': { risk: 'low' },
};

const ALLOW = [
  'run(cargo test *)',
  'run(python scripts/*.py *)',
  'run(git status)',
  'write(src/**)',
  'read(~/notes/**)',
  'fetch(*.rust-lang.org)',
  'tool(crm/*)',
  { match: 'tool(refund)', when: { amount: { gte: 0, lte: 20 } } },
];

const ASK = [
  'write(*.{yaml,toml})',
  { match: 'tool(send_email)', after: 'untrusted' },
  { match: 'tool(refund)', when: { amount: { gt: 100 } }, approver: 'manager' },
  { match: 'tool(send_email)', when: { to: { any: { not: { glob: '*@example.com' } } } } },
  { match: 'tool(refund)', when: { '$facts.value': { lt: 1.5 } }, reason: 'Größe prüfen 🔍' },
  { match: ['run(npm publish)', 'fetch(https://api.example.com:8443/admin)'] },
];

const DENY = [
  'fetch(evil.test)',
  'run(rm -rf)',
  'write(/etc/**)',
  'tool(crm/delete_*)',
  { match: 'read(.env*)', unless: ['read(.env.example)'] },
  { match: 'run(git push --force)', reason: 'Open a pull request instead.' },
  { match: 'run(git push)', unless_after: 'tested' },
  { match: 'tool(refund)', when: { order: { not: { in: '$own_orders' } } } },
  { match: 'tool(search)', when: { q: { exists: true, matches: '^dr[o0]p' } } },
  { match: 'tool(search)', when: { 'q.*': { eq: 'cats' } } },
  { match: 'tool(*)', when: { '**': { eq: 'drop table' } } },
  { match: 'tool(send_email)', when: { to: { all: { eq: 'ceo@example.com' } } } },
];

const LIMITS = [
  { match: 'tool(refund)', sum: 'amount', max: 150.5 },
  // biome-ignore lint/suspicious/noThenProperty: the policy format has this key.
  { match: 'tool(search)', max: 3, per: '1m', then: 'ask' },
  { match: ['run(git)', 'fetch(*)'], max: 6, reason: 'That is enough.' },
  { id: 'daily', match: 'tool(search)', max: 5, per: 'day +05:45' },
  { match: 'tool(export)', max: 1, by: '$customer' },
];

/** A profile, as an object. */
export function profile(random) {
  return {
    version: random.maybe(30, 1),
    name: random.maybe(30, 'acme/generated'),
    description: random.maybe(30, 'Zażółć: "gęślą" #jaźń'),
    extends: random.maybe(80, random.pick([...BUILT_INS, 'trusted', 'auto', 'full-auto'])),
    use: random.some(20, ['secrets', 'git-history', 'destructive', 'claude-code']),
    workspaces: random.some(20, ['../shared-lib', '../shared-*', '/opt/data']),
    tools: random.some(90, TOOLS),
    programs: random.maybe(20, { peek: { kind: 'transparent', operands: ['read'] } }),
    trust_annotations: random.some(30, ['files']),
    allow: random.some(35, ALLOW),
    ask: random.some(25, ASK),
    deny: random.some(25, DENY),
    marks: {
      untrusted: { set_by: ['fetch(*)'] },
      tested: { set_by: ['run(cargo test *)'], cleared_by: ['write(src/**)'] },
    },
    limits: random.some(25, LIMITS),
    prices: random.maybe(60, { 'model-*': { input: 0.0375, output: 15, cached: 0.003 } }),
    guards: random.some(15, {
      tool_denylist: ['export', 'web'],
      tool_allowlist: random.pick([null, Object.keys(TOOLS).slice(0, 10)]),
      max_tool_calls_per_step: random.pick([0, 8, 30]),
      max_total_cost: random.pick([0.3, 5, 12.345678]),
      max_total_tokens: random.pick([20_000, 5_000_000_000]),
      require_approval_for_writes: true,
      require_approval_for_apply: random.chance(50),
    }),
    approval: random.some(20, {
      auto_approve: random.chance(50),
      risk_threshold: random.pick(['low', 'medium', 'high', 'critical']),
      tool_overrides: { refund: random.chance(50), 工具: true },
      timeout: random.pick(['500ms', '1m', '1h30m']),
    }),
    safeguards: random.some(25, {
      max_children: random.pick([1, 2, null]),
      max_depth_below: random.pick([1, 2]),
      max_agents: random.pick([2, 4]),
      max_duration: random.pick(['30m', '7d']),
      repeat_call_limit: random.pick([2, 3, null]),
      cycle_limit: random.pick([2, null]),
      per_turn_input_max: random.pick([4000, null]),
      polling: [{ match: 'tool(job_status)', for: '10s' }],
    }),
    explanation: random.maybe(15, { required: true, reminder: random.maybe(50, 'Erkläre es.') }),
    tests: random.maybe(10, [{ tool: 'search', args: { q: 1 }, expect: 'allow' }]),
  };
}

/** A policy's text: a built-in's name, JSON, or YAML as one editor or another saves it. */
export function policyText(random) {
  if (random.chance(8)) return random.pick(BUILT_INS);
  const document = JSON.parse(JSON.stringify(profile(random)));
  if (random.chance(30)) return JSON.stringify(document, null, random.pick([0, 2]));
  const lines = ['# Generated', ...yaml(document), ''];
  return (random.chance(10) ? '\ufeff' : '') + lines.join(random.chance(20) ? '\r\n' : '\n');
}

function yaml(value) {
  return Object.entries(value).flatMap(([key, item]) => {
    const label = Array.isArray(value) ? '-' : `${/^\w+$/.test(key) ? key : JSON.stringify(key)}:`;
    const nested = typeof item === 'object' && item !== null && Object.keys(item).length > 0;
    if (nested) return [label, ...yaml(item).map((line) => `  ${line}`)];
    return `${label} ${/^[a-z]+\([\w *.]+\)$/.test(item) ? item : JSON.stringify(item)}`;
  });
}
