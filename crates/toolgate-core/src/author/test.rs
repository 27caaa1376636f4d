//! A policy's own `tests`.

use std::rc::Rc;

use serde_json::{Value, json};
use toolgate_protocol::json::Object;
use toolgate_protocol::{Event, TestReport, spelling};

use crate::policy::document::{CaseDoc, Json};
use crate::policy::files::{Fault, Span};
use crate::policy::node::At;
use crate::session::log::answer_text;
use crate::text::quote;
use crate::{Policy, Session};

/// A sequence of events, the first of which is `start`.
#[derive(Debug)]
pub struct Test {
    name: String,
    span: Span,
    steps: Vec<Step>,
}

#[derive(Debug)]
struct Step {
    event: Event,
    /// Fields that the answer has to have. A list means any one of its values.
    expect: Object,
    span: Span,
}

impl Test {
    pub fn read(At { value: case, span }: &At<CaseDoc>) -> Result<Self, Fault> {
        let mut start = object(json!({ "event": "start", "workspace": "/workspace", "home": "/home/user" }));
        start.extend(case.context.iter().flat_map(|context| object(context.value.0.clone())));
        let mut steps = vec![Step::read(&start.into(), None, case.context.as_ref().map_or(*span, |it| it.span))?];
        let mut name = format!("{} events", case.steps.len());
        match (&case.tool, &case.expect, case.steps.is_empty()) {
            (Some(tool), Some(expect), true) => {
                let [args, facts] =
                    [&case.args, &case.facts].map(|it| it.as_ref().map_or(Value::Null, |it| it.0.clone()));
                name = if args.is_null() { tool.clone() } else { format!("{tool} {args}") };
                let call = json!({ "event": "call", "id": "1", "tool": tool, "server": case.server, "args": args, "facts": facts });
                let mut step = Step::read(&call, Some(expect), *span)?;
                step.expect.extend(case.code.map(|code| ("code".into(), code.to_string().into())));
                steps.push(step);
            }
            (None, None, false) if case.steps.iter().any(|step| step.expect.is_some()) => {
                for step in &case.steps {
                    steps.push(Step::read(&step.send.value.0, step.expect.as_ref(), step.send.span)?);
                }
            }
            _ => {
                let fault = Fault::new(*span, "this test does not say what to send and what to expect");
                return Err(
                    fault.hint("Give it `tool` and `expect`, or `steps` of which one at least has an `expect`.")
                );
            }
        }
        Ok(Self { name: case.name.clone().unwrap_or(name), span: *span, steps })
    }

    /// The first step that fails, and how.
    fn run(&self, policy: &Rc<Policy>) -> Option<(Span, String)> {
        let mut session = Session::new(policy.clone());
        self.steps.iter().find_map(|step| {
            let answer = serde_json::from_str(&answer_text(session.handle(step.event.clone()))).unwrap_or_default();
            step.mismatch(&answer).map(|failure| (step.span, failure))
        })
    }
}

impl Step {
    fn read(event: &Value, expect: Option<&At<Json>>, span: Span) -> Result<Self, Fault> {
        const VERDICTS: [&str; 4] = ["allow", "ask", "deny", "stop"];
        let event = event
            .to_string()
            .parse::<Event>()
            .map_err(|error| Fault::new(span, error.message.trim_end_matches('.')))?;
        let expect = match expect.map(|at| (&at.value.0, at.span)) {
            None => Object::new(),
            Some((Value::Object(fields), _)) if !fields.is_empty() => fields.clone(),
            Some((Value::String(verdict), _)) if VERDICTS.contains(&verdict.as_str()) => {
                object(json!({ "decision": verdict }))
            }
            Some((other, span)) => {
                let fault = Fault::new(span, "expected a verdict, or a map of the answer's fields");
                return Err(fault.hint(spelling::hint(other.as_str().unwrap_or_default(), &VERDICTS)));
            }
        };
        Ok(Self { event, expect, span })
    }

    fn mismatch(&self, answer: &Value) -> Option<String> {
        let text = |value: Option<&Value>| {
            value.map_or("nothing".into(), |it| it.as_str().map_or_else(|| it.to_string(), String::from))
        };
        if let Some(error) = answer.get("error").filter(|_| !self.expect.contains_key("error")) {
            return Some(format!("the event is refused: {}", text(error.get("message"))));
        }
        let got = |field: &str| {
            answer.get(field).map(|value| value.get("code").filter(|_| field == "error").unwrap_or(value))
        };
        let holds = |field: &str, wanted: &Value| {
            let got = got(field).unwrap_or(&Value::Null);
            got == wanted || wanted.as_array().is_some_and(|any| any.contains(got))
        };
        let mut failing = self.expect.iter().filter(|(field, wanted)| !holds(field, wanted));
        let (field, wanted) = failing.clone().find(|(field, _)| *field == "decision").or_else(|| failing.next())?;
        let why = answer.get("reason").and_then(Value::as_str).map(|reason| format!(" ({reason})")).unwrap_or_default();
        Some(format!("expected {} {}, got {}{why}", quote(field), text(Some(wanted)), text(got(field))))
    }
}

fn object(value: Value) -> Object {
    if let Value::Object(object) = value { object } else { [("context".into(), value)].into_iter().collect() }
}

/// Runs each test in a session of its own.
pub fn run_tests(policy: &Rc<Policy>) -> Vec<TestReport> {
    let report = |test: &Test| {
        let (span, failure) = test.run(policy).map_or((test.span, None), |(span, failure)| (span, Some(failure)));
        TestReport { name: test.name.clone(), location: policy.files.locate(span), failure }
    };
    policy.tests.iter().map(report).collect()
}
