// Spans and counters under OpenTelemetry's conventions for generative AI. Arguments, outputs, labels, reasons
// and the messages of errors are users' data, so none of them is exported.

import {
  type Attributes,
  type Counter,
  context,
  type MeterProvider,
  metrics,
  type Span,
  SpanKind,
  SpanStatusCode,
  type TracerProvider,
  trace,
} from '@opentelemetry/api';
import type { Decision, RequestNews } from './generated/protocol.js';
import { heedlessOfErrors, reportListenerError } from './session/listeners.js';
import type { Decided, Telemetry } from './session/telemetry.js';

const SCOPE = 'toolgate';

/** The defaults are the global providers, which may be registered later. */
export interface OpenTelemetryOptions {
  tracerProvider?: TracerProvider;
  meterProvider?: MeterProvider;
}

/** Gives a session's option `telemetry`. One serves any number of sessions. */
export function openTelemetry(options: OpenTelemetryOptions = {}): Telemetry {
  return new OpenTelemetry(options);
}

type SpanSubject = Pick<Decided, 'session' | 'agent' | 'id' | 'tool'>;

interface Counters {
  provider: object;
  decisions: Counter;
  requests: Counter;
}

class OpenTelemetry implements Telemetry {
  readonly #options: OpenTelemetryOptions;
  #made?: Counters;

  constructor(options: OpenTelemetryOptions) {
    this.#options = options;
  }

  onDecision(decided: Decided): void {
    const { event, tool, decision } = decided;
    const verdict = attributesOf(decision);
    const attributes = { ...verdict, 'toolgate.event': event, 'gen_ai.tool.name': tool };
    this.#counters().decisions.add(1, defined(attributes));
    const isRefused = decision.decision === 'deny' || decision.decision === 'stop';
    if (isRefused && tool !== undefined) end(this.#startSpan(decided, verdict), decision.code);
  }

  onRequest({ change, session, pending: { agent, call, ask }, outcome }: RequestNews): void {
    const attributes = {
      'toolgate.request.change': change,
      'toolgate.code': ask.code,
      'toolgate.rule': ask.rule,
      'gen_ai.tool.name': call.tool,
    };
    this.#counters().requests.add(1, defined(attributes));
    // Any other end of a request comes with a decision, or with the call's run.
    if (outcome?.state === 'cancelled' || outcome?.state === 'replaced') {
      const subject = { session, agent, id: call.id, tool: call.tool };
      end(this.#startSpan(subject, attributesOf(ask)), outcome.state);
    }
  }

  async aroundTool<Output>(allowed: Decided, run: () => Output): Promise<Awaited<Output>> {
    // A span processor that throws must neither keep the tool from running nor take its output.
    let span: Span;
    try {
      span = this.#startSpan(allowed, attributesOf(allowed.decision));
    } catch (error) {
      reportListenerError(error);
      return await run();
    }
    let errorType: string | undefined;
    try {
      return await context.with(trace.setSpan(context.active(), span), run);
    } catch (error) {
      errorType = typeOf(error);
      throw error;
    } finally {
      void heedlessOfErrors(() => end(span, errorType));
    }
  }

  #startSpan({ session, agent, id, tool }: SpanSubject, verdict: Attributes): Span {
    const { tracerProvider = trace.getTracerProvider() } = this.#options;
    const attributes = defined({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      'gen_ai.tool.call.id': id,
      'gen_ai.conversation.id': session,
      'gen_ai.agent.name': agent,
      ...verdict,
    });
    const tracer = tracerProvider.getTracer(SCOPE);
    return tracer.startSpan(`execute_tool ${tool}`, { kind: SpanKind.INTERNAL, attributes });
  }

  /** A counter that was made before the global provider was registered would stay silent for good. */
  #counters(): Counters {
    const { meterProvider: provider = metrics.getMeterProvider() } = this.#options;
    if (this.#made?.provider === provider) return this.#made;
    const meter = provider.getMeter(SCOPE);
    this.#made = {
      provider,
      decisions: meter.createCounter('toolgate.decisions', {
        unit: '{decision}',
        description: 'Verdicts on turns, calls, answers and sub-agents.',
      }),
      requests: meter.createCounter('toolgate.requests', {
        unit: '{request}',
        description: 'Requests for approval that were made, answered, expired or withdrawn.',
      }),
    };
    return this.#made;
  }
}

function attributesOf({ decision, would, shadow, code, rule }: Decision): Attributes {
  return {
    'toolgate.verdict': would ?? decision,
    'toolgate.code': code,
    // The pattern of a remembered approval is made of a call's arguments.
    'toolgate.rule': code === 'grant' ? undefined : rule,
    'toolgate.shadow': shadow,
  };
}

/** A counter would export a key whose value is undefined. */
function defined(attributes: Attributes): Attributes {
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined));
}

function end(span: Span, errorType: string | undefined): void {
  if (errorType !== undefined) {
    span.setAttribute('error.type', errorType);
    span.setStatus({ code: SpanStatusCode.ERROR });
  }
  span.end();
}

/** `_OTHER` is the conventions' word for an error that has no type. */
function typeOf(error: unknown): string {
  if (!(error instanceof Error)) return '_OTHER';
  return error.name === 'Error' ? error.constructor.name : error.name;
}
