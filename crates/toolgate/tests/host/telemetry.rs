//! Spans and counters, as the OpenTelemetry SDK exports them.

use opentelemetry::KeyValue;
use opentelemetry::trace::{Status, TracerProvider};
use opentelemetry_sdk::metrics::data::{AggregatedMetrics, MetricData};
use opentelemetry_sdk::metrics::{InMemoryMetricExporter, SdkMeterProvider};
use opentelemetry_sdk::trace::{InMemorySpanExporter, SdkTracerProvider};
use serde_json::json;
use toolgate::Policy;
use tracing_opentelemetry::MetricsLayer;
use tracing_subscriber::layer::SubscriberExt;

use crate::{call, named};

fn value<'a>(attributes: impl IntoIterator<Item = &'a KeyValue>, key: &str) -> String {
    attributes.into_iter().find(|it| it.key.as_str() == key).map(|it| it.value.to_string()).unwrap_or_default()
}

#[test]
fn calls_are_spans_and_decisions_are_counted() {
    let (spans, metrics) = (InMemorySpanExporter::default(), InMemoryMetricExporter::default());
    let tracer = SdkTracerProvider::builder().with_simple_exporter(spans.clone()).build();
    let meter = SdkMeterProvider::builder().with_periodic_exporter(metrics.clone()).build();
    let subscriber = tracing_subscriber::registry()
        .with(tracing_opentelemetry::layer().with_tracer(tracer.tracer("test")))
        .with(MetricsLayer::new(meter.clone()));
    tracing::subscriber::with_default(subscriber, || {
        let policy = "{ allow: [tool(lookup)], deny: [{ id: no-exports, match: tool(export) }] }";
        let session = Policy::from_text(policy).unwrap().session(named("s"));
        let session = session.unwrap().with_counters();
        let secret = || json!({ "card": "4242" });
        session.run(call("1", "lookup", secret()), |_| tracing::info_span!("query").in_scope(|| Ok::<_, ()>(1)));
        session.run(call("2", "lookup", json!({})), |_| Err::<(), _>(std::fmt::Error));
        session.run(call("3", "export", secret()), Ok::<_, ()>);
        session.run(call("4", "refund", secret()), Ok::<_, ()>);
    });

    let spans = spans.get_finished_spans().unwrap();
    let [query, ran, failed, denied, _] = spans.as_slice() else { panic!("{spans:#?}") };
    assert_eq!((&*ran.name, query.parent_span_id), ("execute_tool lookup", ran.span_context.span_id()));
    let names = ["gen_ai.operation.name", "gen_ai.tool.name", "gen_ai.tool.call.id", "gen_ai.conversation.id"];
    assert_eq!(names.map(|name| value(&ran.attributes, name)), ["execute_tool", "lookup", "1", "s"]);
    assert!(matches!(failed.status, Status::Error { .. }));
    assert_eq!(value(&failed.attributes, "error.type"), "core::fmt::Error");
    assert_eq!(
        ["toolgate.verdict", "toolgate.rule"].map(|name| value(&denied.attributes, name)),
        ["deny", "no-exports"]
    );
    assert!(spans.iter().all(|span| span.attributes.iter().all(|it| !it.value.as_str().contains("4242"))));

    meter.force_flush().unwrap();
    let exported = metrics.get_finished_metrics().unwrap().pop().unwrap();
    let mut counts = Vec::new();
    for metric in exported.scope_metrics().flat_map(|scope| scope.metrics()) {
        let AggregatedMetrics::U64(MetricData::Sum(sum)) = metric.data() else { panic!("{metric:?}") };
        for point in sum.data_points() {
            let about =
                value(point.attributes(), "toolgate.code") + &value(point.attributes(), "toolgate.request.change");
            counts.push(format!("{} {about} {}", metric.name(), point.value()));
        }
    }
    counts.sort();
    let expected = [
        "toolgate.decisions allow_rule 2",
        "toolgate.decisions deny_rule 1",
        "toolgate.decisions no_approver 1",
        "toolgate.decisions risk_threshold 1",
        "toolgate.requests answered 1",
        "toolgate.requests made 1",
    ];
    assert_eq!(counts, expected);
}
