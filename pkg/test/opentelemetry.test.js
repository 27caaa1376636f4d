// Spans and counters, as the OpenTelemetry SDK exports them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { context, metrics, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import {
  AggregationTemporality,
  InMemoryMetricExporter,
  MeterProvider,
  PeriodicExportingMetricReader,
} from '@opentelemetry/sdk-metrics';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { Fleet, loadPolicy, MemoryStore } from 'toolgate';
import { openTelemetry } from 'toolgate/opentelemetry';
import { onEachStore } from './each-store.js';
import { call, gist, neverRuns, TOOLS } from './support.js';

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

const RULES = `
deny: [{ id: no-wipes, match: tool(wipe), reason: Wiping is for staff. }]
${TOOLS}`;
const policy = loadPolicy(RULES);

function sdk(t, ...processors) {
  const spanExporter = new InMemorySpanExporter();
  const spanProcessors = [new SimpleSpanProcessor(spanExporter), ...processors];
  const tracerProvider = new BasicTracerProvider({ spanProcessors });
  const exporter = new InMemoryMetricExporter(AggregationTemporality.CUMULATIVE);
  const meterProvider = new MeterProvider({
    readers: [new PeriodicExportingMetricReader({ exporter })],
  });
  t.after(() => meterProvider.shutdown());
  const spans = () => spanExporter.getFinishedSpans();
  return {
    tracerProvider,
    meterProvider,
    telemetry: openTelemetry({ tracerProvider, meterProvider }),
    spans,
    endings: () =>
      spans().map(({ attributes }) => [
        attributes['gen_ai.tool.call.id'],
        attributes['error.type'],
      ]),
    async counts(name) {
      await meterProvider.forceFlush();
      const [scope] = exporter.getMetrics().at(-1).scopeMetrics;
      const { dataPoints } = scope.metrics.find(({ descriptor }) => descriptor.name === name);
      return dataPoints.map(({ attributes, value }) => ({ ...attributes, value }));
    },
  };
}

test('a tool that runs has one span, under the names of the conventions', async (t) => {
  const { telemetry, spans } = sdk(t);
  const session = policy.session({ id: 'chat', telemetry, approver: () => true });
  await session.run({ id: 'a', tool: 'refund', args: {} }, () => 'done');
  const [{ name, kind, status, attributes }, ...others] = spans();
  assert.deepEqual(
    [name, kind, status.code, others],
    ['execute_tool refund', SpanKind.INTERNAL, SpanStatusCode.UNSET, []],
  );
  assert.deepEqual(attributes, {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'refund',
    'gen_ai.tool.call.id': 'a',
    'gen_ai.conversation.id': 'chat',
    'gen_ai.agent.name': 'root',
    'toolgate.verdict': 'allow',
    'toolgate.code': 'approved',
  });
});

test('a tool that throws has the type of its error, which still reaches the caller', async (t) => {
  class CardDeclined extends Error {}
  const { telemetry, spans, endings } = sdk(t);
  const session = policy.session({ telemetry });
  for (const [id, error] of Object.entries({
    a: new CardDeclined(),
    b: new DOMException('', 'AbortError'),
    c: 'text',
  })) {
    const outcome = await session.run({ id, tool: 'search', args: { id } }, () =>
      Promise.reject(error),
    );
    assert.equal(outcome.error, error);
  }
  assert.deepEqual(endings(), [
    ['a', 'CardDeclined'],
    ['b', 'AbortError'],
    ['c', '_OTHER'],
  ]);
  assert.ok(spans().every(({ status }) => status.code === SpanStatusCode.ERROR));
});

test('decisions and requests are counted, and the listeners of the user still hear', async (t) => {
  const { telemetry, counts } = sdk(t);
  const heard = [];
  const session = policy.session({
    telemetry,
    onDecision: ({ event }) => heard.push(event),
    onRequest: ({ change }) => heard.push(change),
  });
  session.handle(call('a', 'wipe', { n: 1 }));
  session.handle(call('b', 'wipe', { n: 2 }));
  session.handle(call('c', 'refund'));
  session.handle({ event: 'resolve', id: 'c', approve: true });
  session.handle({ event: 'turn' });

  const refund = { 'gen_ai.tool.name': 'refund', value: 1 };
  const decided = (event, verdict, code) => ({
    'toolgate.event': event,
    'toolgate.verdict': verdict,
    'toolgate.code': code,
  });
  assert.deepEqual(await counts('toolgate.decisions'), [
    {
      ...decided('call', 'deny', 'deny_rule'),
      'toolgate.rule': 'no-wipes',
      'gen_ai.tool.name': 'wipe',
      value: 2,
    },
    { ...decided('call', 'ask', 'risk_threshold'), ...refund },
    { ...decided('resolve', 'allow', 'approved'), ...refund },
    { ...decided('turn', 'allow', 'within_limits'), value: 1 },
  ]);
  assert.deepEqual(await counts('toolgate.requests'), [
    { 'toolgate.request.change': 'made', 'toolgate.code': 'risk_threshold', ...refund },
    { 'toolgate.request.change': 'answered', 'toolgate.code': 'risk_threshold', ...refund },
  ]);
  assert.deepEqual(heard.sort(), ['answered', 'call', 'call', 'call', 'made', 'resolve', 'turn']);
});

test('no argument, output, label or reason is exported, even through a remembered approval', async (t) => {
  const { telemetry, spans, counts } = sdk(t);
  const approver = ({ call }) =>
    call.tool === 'bash'
      ? { approve: true, remember: 'session' }
      : { approve: false, reason: 'hushhush' };
  const session = policy.session({ telemetry, approver, labels: { user: 'hushhush' } });
  const args = { command: 'hushhush --now' };
  await session.run({ tool: 'bash', args }, () => 'hushhush');
  const again = await session.run({ tool: 'bash', args }, () =>
    Promise.reject(new Error('hushhush')),
  );
  assert.match(again.decision.rule, /hushhush/);
  await session.run({ tool: 'refund', args }, neverRuns);
  await session.run({ tool: 'wipe', args }, neverRuns);
  const exported = [
    spans().map(({ name, attributes, events, status }) => [name, attributes, events, status]),
    await counts('toolgate.decisions'),
    await counts('toolgate.requests'),
  ];
  assert.equal(spans().length, 4);
  assert.doesNotMatch(JSON.stringify(exported), /hushhush|Wiping/);
});

test('in shadow mode the span is of a call that ran, with the verdict that it would have had', async (t) => {
  const { telemetry, spans, endings } = sdk(t);
  await policy
    .session({ telemetry, shadow: true })
    .run({ id: 'a', tool: 'wipe', args: {} }, () => 1);
  const { attributes } = spans()[0];
  assert.deepEqual([attributes['toolgate.verdict'], attributes['toolgate.shadow']], ['deny', true]);
  assert.deepEqual(endings(), [['a', undefined]]);
});

test('the global providers are used, though they are registered late', async (t) => {
  const session = policy.session({ telemetry: openTelemetry() });
  session.handle(call('early', 'wipe'));
  const { tracerProvider, meterProvider, endings, counts } = sdk(t);
  trace.setGlobalTracerProvider(tracerProvider);
  metrics.setGlobalMeterProvider(meterProvider);
  t.after(() => trace.disable());
  t.after(() => metrics.disable());
  session.handle(call('late', 'wipe'));
  assert.deepEqual(endings(), [['late', 'deny_rule']]);
  assert.equal((await counts('toolgate.decisions'))[0].value, 1);
});

test('a span processor that throws changes no outcome', async (t) => {
  const printed = t.mock.method(console, 'error', () => {});
  const fail = () => assert.fail('The processor is broken.');
  for (const broken of [
    { onStart: fail, onEnd() {} },
    { onStart() {}, onEnd: fail },
  ]) {
    const session = policy.session({ telemetry: sdk(t, broken).telemetry });
    assert.equal(await session.wrap('search', () => 'found')({}), 'found');
    assert.equal(gist(session.handle(call('a', 'wipe'))), 'deny deny_rule');
  }
  assert.equal(printed.mock.callCount(), 4);
});

test('a call that is denied because the store is down is seen, and a lost result is not a denial', async (t) => {
  const { telemetry, endings, counts } = sdk(t);
  const store = new MemoryStore();
  const breakStore = () => {
    store.transact = () => Promise.reject(new Error('down'));
    return true;
  };
  const session = await policy.storedSession(store, { telemetry, approver: breakStore });
  await session.run({ id: 'asked', tool: 'refund', args: {} }, neverRuns);
  await session.run({ id: 'run', tool: 'search', args: {} }, neverRuns);
  await session.send(call('sent', 'search'));
  await session.handle(call('handled', 'search'));
  await assert.rejects(session.send({ event: 'step' }), { code: 'store' });
  delete store.transact;
  const other = await policy.storedSession(store, { telemetry, approver: () => true });
  await other.run({ id: 'ran', tool: 'refund', args: {} }, breakStore);

  const denied = ['asked', 'run', 'sent', 'handled'].map((id) => [id, 'gate_error']);
  assert.deepEqual(endings(), [...denied, ['ran', undefined]]);
  const faults = (await counts('toolgate.decisions')).filter(
    (it) => it['toolgate.code'] === 'gate_error',
  );
  assert.deepEqual(
    faults.map(({ value }) => value),
    [1, 3],
  );
});

onEachStore((open) => {
  test("spans nest under each caller's own, and a tool's spans under its call's", async (t) => {
    const { telemetry, tracerProvider, spans } = sdk(t);
    const tracer = tracerProvider.getTracer('app');
    const session = await policy.storedSession(await open(t), { id: 'chat', telemetry });
    const use = (tool) =>
      tracer.startActiveSpan(`step ${tool}`, async (step) => {
        await session.run({ tool, args: {} }, async () => {
          await setTimeout(1);
          tracer.startSpan(`inside ${tool}`).end();
        });
        step.end();
      });
    await Promise.all(['search', 'wipe', 'refund'].map(use));

    const names = new Map(spans().map((span) => [span.spanContext().spanId, span.name]));
    const children = spans().filter((span) => span.parentSpanContext);
    const parents = children.map((span) => [span.name, names.get(span.parentSpanContext.spanId)]);
    assert.deepEqual(Object.fromEntries(parents), {
      'execute_tool search': 'step search',
      'inside search': 'execute_tool search',
      'execute_tool wipe': 'step wipe',
      'execute_tool refund': 'step refund',
    });
  });

  test('a call that does not run has one span, which says why', async (t) => {
    const { telemetry, endings, spans } = sdk(t);
    const store = await open(t);
    const fleet = new Fleet(store, { telemetry });
    const session = await policy.storedSession(store, { id: 'chat', telemetry });
    const run = (on, id, tool) => on.run({ id, tool, args: { id } }, neverRuns);
    await run(session, 'a', 'wipe');
    await run(session, 'b', 'refund');
    await run(await fleet.resume('chat', { approver: () => false }), 'c', 'refund');
    await session.send(call('d', 'refund'));
    await session.send({ event: 'result', id: 'd', cancelled: true });

    const hasty = loadPolicy(`approval: { timeout: 1ms }${TOOLS}`);
    const slow = await hasty.storedSession(store, {
      telemetry,
      approver: () => new Promise(() => {}),
    });
    await run(slow, 'e', 'refund');
    await slow.send(call('f', 'refund', { n: 1 }));
    await setTimeout(10);
    await fleet.expire();
    await slow.send(call('g', 'refund', { n: 2 }));
    await setTimeout(10);
    await slow.send({ event: 'turn' });
    await fleet.stop({});
    await run(session, 'h', 'search');

    assert.deepEqual(endings(), [
      ['a', 'deny_rule'],
      ['b', 'no_approver'],
      ['c', 'refused'],
      ['d', 'cancelled'],
      ['e', 'expired'],
      ['f', 'expired'],
      ['g', 'expired'],
      ['h', 'halted'],
    ]);
    const { attributes, status } = spans()[0];
    assert.deepEqual(
      [attributes['toolgate.rule'], attributes['gen_ai.conversation.id'], status.code],
      ['no-wipes', 'chat', SpanStatusCode.ERROR],
    );
  });
});
