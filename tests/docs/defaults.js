// The defaults that neither the schema nor `policy.profile` reports, by their section of keys.md.
//
// is       The default
// isNot    Another value, which shows that `observe` can tell the difference
// observe  Gives what toolgate does with these keys in its policy
// shown    What the table says, where that is not the value itself

import { loadPolicy } from 'toolgate';
import { machine } from '../agents/support/machine.js';

async function answer(policy, event) {
  const session = loadPolicy(policy).session({ workspace: '/workspace' });
  const { decision, code, risk } = await session.send(event);
  return { decision, code, risk };
}

const call = (policy, args) => answer(policy, { event: 'call', id: 'c1', tool: 'tool', args });

/** Reads a folder in which reading one file is denied. */
const readFolder = (keys) =>
  call({ tools: { tool: { reads: 'path', ...keys } }, deny: ['read(a/b)'] }, { path: 'a' });

const run = (command, program, deny = []) =>
  call({ tools: { tool: { runs: 'command' } }, programs: { acme: program }, deny }, { command });

const READER = { kind: 'transparent', operands: ['read'] };

async function costOf(keys, usage) {
  const session = loadPolicy({ prices: { model: { input: 3, output: 15, ...keys } } }).session();
  await session.send({
    event: 'response',
    model: 'model',
    usage: { input_tokens: 1000, ...usage },
  });
  return (await session.send({ event: 'exit' })).totals;
}

const cachePrice = (tokens) => ({
  is: 3,
  isNot: 1,
  shown: 'as `input`',
  observe: (keys) => costOf(keys, { [tokens]: 1000 }),
});

export const UNREPORTED_DEFAULTS = {
  Tools: {
    recursive: { is: false, isNot: true, observe: readFolder },
    names_only: {
      is: false,
      isNot: true,
      observe: (keys) =>
        call({ use: 'secrets', tools: { tool: { reads: 'path', ...keys } } }, { path: '.env' }),
    },
    requires_approval: { is: false, isNot: true, observe: readFolder },
    dialect: {
      is: 'bash',
      isNot: 'powershell',
      observe: (keys) =>
        call({ tools: { tool: { runs: 'command', ...keys } } }, { command: 'wc -l a' }),
    },
  },
  Approval: {
    unresolved: {
      is: 'ask',
      isNot: 'deny',
      observe: (approval) =>
        call({ approval, deny: [{ match: 'tool(tool)', when: { n: { gt: '$cap' } } }] }, { n: 1 }),
    },
  },
  Limits: {
    // biome-ignore lint/suspicious/noThenProperty: it is the name of a policy's key
    then: {
      is: 'deny',
      isNot: 'ask',
      observe: (keys) => call({ limits: [{ match: 'tool(tool)', max: 0, ...keys }] }, {}),
    },
  },
  Prices: { cached: cachePrice('cached_tokens'), cache_write: cachePrice('cache_write_tokens') },
  Hooks: {
    allow_pause: {
      is: true,
      isNot: false,
      observe(hooks, t) {
        const box = machine(t, { 'home/.config/toolgate/policy.yaml': JSON.stringify({ hooks }) });
        return box.attempt('pause', '1m').status;
      },
    },
  },
  Programs: {
    kind: { is: 'program', isNot: 'transparent', observe: (keys) => run('acme', keys) },
    operands: {
      is: ['mention'],
      isNot: ['text'],
      observe: (keys) => run('acme a', keys, ['read(a)']),
    },
    style: {
      is: 'gnu',
      isNot: 'leading',
      observe: (keys) =>
        run('acme a -o b', { ...READER, flags: { write: '-o=' }, ...keys }, ['write(b)']),
    },
    otherwise: {
      is: 'input',
      isNot: 'here',
      observe: (keys) => run('acme', { ...READER, ...keys }, ['read(/workspace)']),
    },
    prints: {
      is: 'unknown',
      isNot: 'paths',
      observe: (keys) => run('acme src | xargs wc', { ...READER, ...keys }),
    },
  },
};
