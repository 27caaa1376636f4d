//! A policy's own `tests`, as far as loading checks them. `toolgate-core` runs them.

use serde_json::{Value, json};
use toolgate_protocol::json::Object;
use toolgate_protocol::{Event, spelling};

use super::document::{CaseDoc, Json};
use crate::source::{At, Fault, Span};

/// A sequence of events, the first of which is `start`.
#[derive(Debug)]
pub struct Test {
    pub name: String,
    pub span: Span,
    pub steps: Vec<Step>,
}

#[derive(Debug)]
pub struct Step {
    pub event: Event,
    /// Fields that the answer has to have. A list means any one of its values.
    pub expect: Object,
    pub span: Span,
}

impl Test {
    #[inline(never)]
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
}

fn object(value: Value) -> Object {
    if let Value::Object(object) = value { object } else { [("context".into(), value)].into_iter().collect() }
}
