// Compiled as an ES module and as CommonJS, without Node's types.

import { type Decision, loadPolicy, MemoryStore, type Receipt } from 'toolgate';
import { openTelemetry } from 'toolgate/opentelemetry';
import { PostgresStore } from 'toolgate/postgres';
import { init } from 'toolgate/slim';

export async function use(bytes: Uint8Array): Promise<[Decision, Receipt, number]> {
  init(bytes);
  const policy = loadPolicy(['cautious', { policy: { deny: ['tool(x)'] }, untrusted: true }]);
  using session = policy.session({ workspace: '.', approver: ({ ask }) => ask.risk === 'low' });

  const answer = session.handle({ event: 'call', id: 'a', tool: 'bash', args: {} });
  // @ts-expect-error: it may be an error.
  answer.decision;
  if ('error' in answer) throw new Error(answer.error.message);
  // @ts-expect-error: a call has a tool.
  session.handle({ event: 'call', id: 'a' });

  const length = session.wrap('length', ({ text }: { text: string }) => text.length);
  // @ts-expect-error: the wrapped tool keeps its parameters.
  await length({ text: 1 });

  await policy.storedSession(new PostgresStore('postgres://localhost'));
  const stored = await policy.storedSession(new MemoryStore(), { telemetry: openTelemetry() });
  return [answer, await stored.send({ event: 'step' }), await length({ text: '' })];
}
