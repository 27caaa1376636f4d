// The job that every runtime and bundler has to do, and to give the same bytes for.

const POLICY = `
extends: cautious
tools: { bash: { runs: command } }
deny: [run(git push --force)]
`;

export async function job({ loadPolicy, DeniedError, MemoryStore }) {
  const policy = loadPolicy(POLICY);
  const context = { workspace: '/ws/app', home: '/home/dev', clock: () => 1000 };
  const session = policy.session(context);
  const answers = ['cat café.txt | wc -l', 'make', 'git -C . push -f'].map((command, id) =>
    session.handle({ event: 'call', id: `${id}`, tool: 'bash', args: { command } }),
  );
  session.close();

  const stored = await policy.storedSession(new MemoryStore(), {
    ...context,
    approver: () => true,
  });
  const bash = stored.wrap('bash', ({ command }) => `would run ${command}`);
  const approved = await bash({ command: 'make' });
  const denied = await bash({ command: 'git push -f' }).catch(
    (error) => error instanceof DeniedError,
  );

  let fault;
  try {
    loadPolicy(new TextEncoder().encode('\nalow: []'));
  } catch ({ line, hint }) {
    fault = { line, hint };
  }
  return JSON.stringify({ answers, approved, denied, fault });
}
