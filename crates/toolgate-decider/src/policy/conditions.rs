//! Compiles `when`.

use regex_lite::RegexBuilder;
use serde_json::Value;

use super::document::{Json, TestDoc, When};
use crate::pattern::{ArgumentPath, Comparison, Conditions, Operand, Test, number};
use crate::source::{At, Fault, Text};
use crate::text::quote;

/// Matching takes time in proportion to a regular expression's compiled size, so that is capped.
const MAX_REGEX_BYTES: usize = 64 << 10;

pub fn compile(when: &When, faults: &mut Vec<Fault>) -> Conditions {
    let mut compiled = Vec::new();
    for (path, doc) in &when.0 {
        match (ArgumentPath::parse(path), tests(doc, path)) {
            (Ok(path), Ok(tests)) => compiled.push((path, tests)),
            (Err(fault), _) | (_, Err(fault)) => faults.push(fault),
        }
    }
    Conditions { tests: compiled.into() }
}

/// The tests on the value at `path`.
fn tests(doc: &TestDoc, path: &Text) -> Result<Vec<Test>, Fault> {
    let mut all = Vec::new();
    if let Some(written) = &doc.eq {
        all.push(Test::Eq(Operand::new(&written.value.0)));
    }
    if let Some(written) = &doc.one_of {
        all.push(Test::In(operand(written, "a list", Value::is_array)?));
    }
    let orders = [
        (Comparison::Above, &doc.gt),
        (Comparison::AtLeast, &doc.gte),
        (Comparison::Below, &doc.lt),
        (Comparison::AtMost, &doc.lte),
    ];
    for (comparison, written) in orders {
        if let Some(written) = written {
            all.push(Test::Order(comparison, operand(written, "a number", |value| number(value).is_some())?));
        }
    }
    if let Some(At { value, span }) = &doc.glob {
        all.push(Test::glob(value).map_err(|why| Fault::new(*span, why))?);
    }
    if let Some(At { value, span }) = &doc.matches {
        let regex = RegexBuilder::new(value).size_limit(MAX_REGEX_BYTES).build();
        all.push(Test::Matches(regex.map_err(|why| Fault::new(*span, format!("bad regular expression: {why}")))?));
    }
    if let Some(kinds) = doc.holds.as_ref().filter(|kinds| !kinds.0.is_empty()) {
        all.push(Test::Holds(kinds.0.clone()));
    }
    if let Some(is_present) = doc.exists {
        all.push(Test::Exists(is_present));
    }
    if let Some(inner) = &doc.not {
        all.push(Test::Not(tests(&inner.value, path)?));
    }
    if let Some(inner) = &doc.any {
        all.push(Test::Any(tests(&inner.value, path)?));
    }
    if let Some(inner) = &doc.all {
        all.push(Test::All(tests(&inner.value, path)?));
    }
    if all.is_empty() {
        let fault = Fault::new(path.span, format!("`{}` has an empty test", quote(&path.value)));
        return Err(fault.hint("Write one such as { eq: yes } or { gt: 100 }."));
    }
    Ok(all)
}

fn operand(written: &At<Json>, expected: &str, is_valid: fn(&Value) -> bool) -> Result<Operand, Fault> {
    let operand = Operand::new(&written.value.0);
    if !matches!(operand, Operand::Variable(_)) && !is_valid(&written.value.0) {
        return Err(Fault::new(written.span, format!("expected {expected} or a `$variable`")));
    }
    Ok(operand)
}
