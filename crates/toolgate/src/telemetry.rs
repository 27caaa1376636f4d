//! Spans and counters for OpenTelemetry, in the fields that `tracing-opentelemetry` reads. The names are the npm
//! package's. None holds an argument or a reason.

use toolgate_protocol::{Call, Code, Decision, DecisionNews, RequestNews};
use tracing::field::Empty;
use tracing::{Span, info, info_span};

/// The span around one call, from its decision to its result.
pub fn span_of_call(call: &Call, agent: Option<&str>, session: Option<&str>) -> Span {
    info_span!(
        "tool_call",
        tool = call.tool,
        agent,
        otel.name = format_args!("execute_tool {}", call.tool),
        otel.status_code = Empty,
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = call.tool,
        gen_ai.tool.call.id = call.id,
        gen_ai.conversation.id = session,
        toolgate.verdict = Empty,
        toolgate.code = Empty,
        toolgate.rule = Empty,
        error.type = Empty,
    )
}

pub fn note_decision(span: &Span, decision: &Decision) {
    span.record("toolgate.verdict", decision.decision.to_string());
    span.record("toolgate.code", decision.code.to_string());
    span.record("toolgate.rule", rule_of(decision));
}

pub fn note_failure<E>(span: &Span) {
    span.record("otel.status_code", "ERROR");
    span.record("error.type", std::any::type_name::<E>());
}

pub fn count_decision(news: &DecisionNews) {
    info!(
        monotonic_counter.toolgate.decisions = 1_u64,
        toolgate.event = news.event,
        toolgate.verdict = %news.decision.decision,
        toolgate.code = %news.decision.code,
        toolgate.rule = rule_of(&news.decision),
        gen_ai.tool.name = news.tool,
    );
}

pub fn count_request(news: &RequestNews) {
    info!(
        monotonic_counter.toolgate.requests = 1_u64,
        toolgate.request.change = %news.change,
        gen_ai.tool.name = news.pending.call.tool,
    );
}

/// A grant's pattern is made of a call's arguments.
fn rule_of(decision: &Decision) -> Option<&str> {
    decision.rule.as_deref().filter(|_| decision.code != Code::Grant)
}
