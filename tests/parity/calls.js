// Random tool calls. The commands are text for the gate to judge, and nothing runs them.

export const TEXTS = [
  '',
  'cats',
  'drop table',
  'naïve café',
  'e\u0301 or \u00e9',
  'İstanbul ß ǅ',
  '👩‍👩‍👧 𝒳',
  'a\0b\u001b[2J\u202e\u2028',
  '"quoted" \\ \n\t',
  '\uffff\u{10ffff}',
];

/** Numbers that parsers or printers disagree on. `#...#` stands for the bare text. */
const NUMBERS = [
  ...[0, 5, 19.99, 100, 100.5, -3, 0.1 + 0.2, 1e21, 5e-324, 2 ** 32, 2 ** 53, '150', ' 7', 'NaN'],
  ...[
    '-0',
    '1.0',
    '1E2',
    '9007199254740993',
    '18446744073709551616',
    '2.2250738585072011e-308',
  ].map((text) => `#${text}#`),
];

const PATHS = [
  ...[
    'src/main.rs',
    'src/../.env',
    '.env',
    '.env.example',
    'README.md',
    'Cargo.toml',
    '.git/config',
  ],
  ...['/etc/passwd', '~/notes/a.md', '~/.ssh/id_rsa', '../shared-lib/x', 'link/secret', '.', '/'],
  ...['/ws/app/SRC/Ünï.rs', 'policy.yaml', 'C:\\ws\\app\\src\\a.rs', 'src\\..\\.ENV', 'a b/c'],
];

const URLS = [
  ...['https://doc.rust-lang.org/std', 'http://EVIL.test./x', 'https://a@evil.test', 'not a url'],
  ...['https://api.example.com:8443/admin/../admin', 'https://bücher.example', 'http://[::1]:80'],
];

const RESOURCES = ['file:///ws/app/%2Eenv', 'file://localhost/ws/app/a.md', 'FILE:.env', 'db://1'];

const COMMANDS = [
  ...[
    'ls -la',
    'cat PATH',
    'grep -rn "a|b" PATH',
    'sed -i s/a/b/ PATH',
    'cp PATH PATH',
    'peek PATH',
  ],
  ...['cargo test --all', 'git status', 'git -C . push -f', 'git push origin main', 'npm publish'],
  ...['python3 scripts/run.py PATH', 'rm -fr PATH', 'curl -o PATH URL', 'cat src/*.rs', 'cd PATH'],
  ...['echo "$HOME" > PATH', 'find . -name "*.rs" -exec wc -l {} +', '$EDITOR PATH', 'cat .e*'],
  ...['kubectl get pods', "echo $'\\u00e9' 日本語", 'tee -a PATH < PATH', 'echo "unclosed'],
];

const JOINS = [
  ...['A && B', 'A; B', 'A | B', 'A || B', 'A\nB', '(A) 2>&1 | B', 'echo $(A) `B`', 'timeout 5 A'],
  ...["bash -c 'A'", 'sudo A', 'NO_COLOR=1 A # B', 'for f in *; do A; done', 'if A; then B; fi'],
  ...["cat <<'EOF'\nA\nEOF\nB", 'A | sh', 'xargs A'],
];

function commandLine(random, depth = 2) {
  if (depth > 0 && random.chance(40)) {
    return random.pick(JOINS).replace(/\b[AB]\b/g, () => commandLine(random, depth - 1));
  }
  return random
    .pick(COMMANDS)
    .replace(/PATH|URL/g, (word) => random.pick(word === 'URL' ? URLS : PATHS));
}

export function value(random, depth = 2) {
  const kind = random.below(depth > 0 ? 5 : 3);
  if (kind < 3) return random.pick([TEXTS, NUMBERS, [null, true, false]][kind]);
  const items = Array.from({ length: random.below(4) }, () => value(random, depth - 1));
  return kind === 3 ? items : Object.fromEntries(items.map((item) => [random.pick(TEXTS), item]));
}

const ARGUMENTS = {
  bash: (random) => ({ command: commandLine(random) }),
  exec: (random) => ({
    command: commandLine(random, 0).split(' '),
    directory: random.maybe(40, random.pick(PATHS)),
  }),
  pwsh: () => ({ command: 'Get-ChildItem | Remove-Item' }),
  read_file: (random) => ({ path: random.pick(PATHS) }),
  grep: (random) => ({
    path: random.maybe(60, random.pick(PATHS)),
    glob: random.maybe(50, random.pick(['*.rs', '.env*', '**/*.{md,toml}', '!*.rs', '['])),
  }),
  resource: (random) => ({ uri: random.pick(random.pick([RESOURCES, PATHS, URLS])) }),
  write_file: (random) => ({ path: random.pick(PATHS), content: random.pick(TEXTS) }),
  apply_patch: (random) => ({
    patch: `--- a/x\n+++ b/${random.pick(PATHS)}\n@@ -1 +1 @@\n-a\n+b\n`,
  }),
  editor: (random) => ({ mode: random.pick(['view', 'create']), path: random.pick(PATHS) }),
  web: (random) => ({ url: random.pick(URLS) }),
  refund: (random) => ({ order: random.pick(['A1', 'B2', 7]), amount: random.pick(NUMBERS) }),
  send_email: (random) => ({ to: random.some(50, ['ceo@example.com', 'x@elsewhere.test']) }),
  search: (random) => ({ q: value(random) }),
  job_status: () => ({ job: 1 }),
};

const NAMES = [...Object.keys(ARGUMENTS), 'export', '__apply__', '工具', ...Array(6).fill('bash')];

export function argumentsFor(random, tool) {
  return ARGUMENTS[tool] && random.chance(96) ? ARGUMENTS[tool](random) : { x: value(random) };
}

/** A call's fields, but for its id. */
export function call(random) {
  const served = random.chance(8);
  const tool = random.pick(served ? ['get_order', 'delete_order', 'search'] : NAMES);
  return {
    tool,
    server: served ? random.pick(['crm', 'files']) : undefined,
    annotations: served ? { read_only: random.chance(50), open_world: false } : undefined,
    args: argumentsFor(random, tool),
    ...random.some(7, {
      cwd: random.pick(['/ws/app/src', '/tmp', 'src']),
      links: { '/ws/app/link': random.pick(['/etc', 'src', 'link', '']) },
      globs: { '/ws/app/src/*.rs': ['/ws/app/src/a.rs'], '/ws/app/.e*': ['/ws/app/.env'] },
      facts: { value: random.pick(NUMBERS) },
      risk: random.pick(['low', 'critical']),
      requires_approval: true,
      is_write: random.chance(50),
    }),
  };
}
