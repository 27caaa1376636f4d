const { trace } = require('@opentelemetry/api');
const { loadPolicy } = require('toolgate');

const names = [];
const silent = trace.getTracerProvider().getTracer('silent');
const tracer = {
  startSpan(name) {
    names.push(name);
    return silent.startSpan(name);
  },
};

async function use({ openTelemetry }, tool) {
  const telemetry = openTelemetry({ tracerProvider: { getTracer: () => tracer } });
  const session = loadPolicy('full-auto').session({ telemetry });
  await session.run({ tool, args: {} }, () => 'done');
}

async function main() {
  await use(require('toolgate/opentelemetry'), 'a');
  await use(await import('toolgate/opentelemetry'), 'b');
  console.log(names.join(', '));
}

main();
