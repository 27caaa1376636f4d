//! Runs a policy's own `tests`.

use std::rc::Rc;

use serde_json::Value;
use toolgate_decider::json::answer_text;
use toolgate_decider::policy::tests::{Step, Test};
use toolgate_decider::text::quote;
use toolgate_decider::{Policy, Session};
use toolgate_protocol::TestReport;

/// Runs each test in a session of its own.
pub fn run_tests(policy: &Rc<Policy>) -> Vec<TestReport> {
    policy.tests.iter().map(|test| run(test, policy)).collect()
}

fn run(test: &Test, policy: &Rc<Policy>) -> TestReport {
    let report = |span, failure| TestReport { name: test.name.clone(), location: policy.files.locate(span), failure };
    let mut session = Session::new(policy.clone());
    session.simulate_counters();
    for step in &test.steps {
        let answer = serde_json::from_str(&answer_text(&session.handle(step.event.clone()))).unwrap_or_default();
        if let Some(failure) = mismatch(step, &answer) {
            return report(step.span, Some(failure));
        }
    }
    report(test.span, None)
}

/// How an answer differs from what the step expects, if it does.
fn mismatch(step: &Step, answer: &Value) -> Option<String> {
    if let Some(error) = answer.get("error")
        && !step.expect.contains_key("error")
    {
        return Some(format!("the event is refused: {}", shown(error.get("message"))));
    }
    let holds = |field: &str, wanted: &Value| {
        let got = field_of(answer, field).unwrap_or(&Value::Null);
        got == wanted || wanted.as_array().is_some_and(|any| any.contains(got))
    };
    let mut failing = step.expect.iter().filter(|(field, wanted)| !holds(field, wanted));
    let (field, wanted) = failing.clone().find(|(field, _)| *field == "decision").or_else(|| failing.next())?;
    let why = answer.get("reason").and_then(Value::as_str).map(|reason| format!(" ({reason})")).unwrap_or_default();
    Some(format!("expected {} {}, got {}{why}", quote(field), shown(Some(wanted)), shown(field_of(answer, field))))
}

/// A test names an error by its code.
fn field_of<'a>(answer: &'a Value, field: &str) -> Option<&'a Value> {
    let value = answer.get(field)?;
    if field == "error" { value.get("code") } else { Some(value) }
}

fn shown(value: Option<&Value>) -> String {
    match value {
        None => "nothing".into(),
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
    }
}
