import coding from './coding.yaml?raw';
import developer from './developer.yaml?raw';
import support from './support.yaml?raw';
import unattended from './unattended.yaml?raw';

/** A call as it is typed: a command line, or a tool and the JSON text of its arguments. */
export type Sample = { command: string } | { tool: string; args: string };

export interface Example {
  title: string;
  policy: string;
  /** The first is tried when the example opens. */
  samples: [Sample, ...Sample[]];
}

export const EXAMPLES = {
  developer: {
    title: 'Developer profile',
    policy: developer,
    samples: [
      { command: 'npm test && npm publish' },
      { command: 'npm ci && git commit -am Done' },
      { command: 'git push origin main' },
      { command: 'terraform destroy' },
      { command: 'echo $(cat .env)' },
      { tool: 'write_file', args: '{ "path": "src/app.ts" }' },
    ],
  },
  coding: {
    title: 'Coding agent',
    policy: coding,
    samples: [
      { command: 'npm test && git push -f origin main' },
      { command: 'git log | head -5' },
      { command: 'npm install left-pad' },
      { command: 'echo $(cat .env)' },
      { tool: 'write_file', args: '{ "path": "src/app.ts" }' },
    ],
  },
  support: {
    title: 'Support desk',
    policy: support,
    samples: [
      { tool: 'refund', args: '{ "amount": 250 }' },
      { tool: 'refund', args: '{ "amount": 20 }' },
      { tool: 'refund', args: '{ "amount": 900 }' },
      { tool: 'get_order', args: '{ "order": "A1" }' },
      { tool: 'delete_customer', args: '{ "id": 7 }' },
    ],
  },
  unattended: {
    title: 'Unattended agent',
    policy: unattended,
    samples: [
      { command: 'git commit -am wip; git push' },
      { command: 'npm run build' },
      { command: 'cat ~/.ssh/id_ed25519' },
      { command: 'rm -rf ~' },
    ],
  },
} satisfies Record<string, Example>;
