//! `when`: tests on a call's arguments and on what the host knows.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use regex_lite::{Regex, RegexBuilder};
use serde_json::{Number, Value};
use toolgate_shell::{Fit, expand_braces};

use super::argument::{ArgumentPath, Found, Inputs};
use super::fit;
use super::segments::{Rules, Segments};
use crate::digest::Digest;
use crate::effects::Segment;
use crate::policy::document::{Json, TestDoc, Text, When};
use crate::policy::files::Fault;
use crate::policy::node::At;
use crate::text::quote;

/// Matching takes time in proportion to a regular expression's compiled size, so that is capped.
const REGEX_BYTES: usize = 64 << 10;
/// How much of its conditions a rule spells out in a reason.
const MOST_WORDS_CHARS: usize = 200;

/// Tests that must all hold.
#[derive(Clone, Debug)]
pub struct Conditions {
    tests: Rc<[(ArgumentPath, Vec<Test>)]>,
    words: Rc<str>,
}

#[derive(Debug)]
enum Test {
    Eq(Operand),
    In(Operand),
    Order(&'static str, fn(Ordering) -> bool, Operand),
    Glob(String, Vec<Segments>),
    Matches(Regex),
    Exists(bool),
    Not(Vec<Test>),
    Any(Vec<Test>),
    All(Vec<Test>),
}

#[derive(Debug)]
enum Operand {
    Value(Value),
    Variable(ArgumentPath),
    List(Vec<Operand>),
}

impl Conditions {
    pub fn compile(when: &When, faults: &mut Vec<Fault>) -> Self {
        let mut tests = Vec::new();
        for (path, doc) in &when.0 {
            match ArgumentPath::parse(path).and_then(|parsed| Ok((parsed, Test::compile(doc, path)?))) {
                Ok(compiled) => tests.push(compiled),
                Err(fault) => faults.push(fault),
            }
        }
        let each = tests.iter().flat_map(|(path, tests)| tests.iter().map(move |test| format!("{path} {test}")));
        let mut words = each.collect::<Vec<_>>().join(" and ");
        // The words also tell rules apart, so what is cut off leaves its digest.
        if words.chars().count() > MOST_WORDS_CHARS {
            words = format!("{words:.MOST_WORDS_CHARS$}... ({:012x})", Digest::of(&words).short());
        }
        Self { tests: tests.into(), words: words.into() }
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    pub fn reads_facts(&self) -> bool {
        self.tests.iter().any(|(path, tests)| path.is_fact() || tests.iter().any(Test::reads_facts))
    }

    /// As a rule that tightens: of the values that a wildcard finds, one is enough.
    pub fn meets(&self, inputs: Inputs<'_>) -> Fit {
        every(self.tests.iter().map(|(path, tests)| some(outcomes(path, tests, inputs))))
    }

    /// As a rule that loosens: each value that a wildcard finds has to pass.
    pub fn admits(&self, inputs: Inputs<'_>) -> bool {
        self.tests.iter().all(|(path, tests)| every(outcomes(path, tests, inputs)) == Fit::Yes)
    }
}

/// How each value at a path does in the tests.
fn outcomes(path: &ArgumentPath, tests: &[Test], inputs: Inputs<'_>) -> impl Iterator<Item = Fit> {
    let absent = move |test: &Test| match test {
        Test::Exists(_) => test.apply(None, inputs),
        _ if path.is_from_host() => Fit::Maybe,
        _ => test.apply(None, inputs),
    };
    path.find(inputs).into_iter().map(move |found| match found {
        Found::Unknown => Fit::Maybe,
        Found::Absent => every(tests.iter().map(absent)),
        Found::Value(value) if path.is_open_ended() => outcome_of_any_type(tests, value, inputs),
        Found::Value(value) => every(tests.iter().map(|test| test.apply(Some(value), inputs))),
    })
}

/// A wildcard finds numbers where the test is about text, and that is no cause for doubt.
fn outcome_of_any_type(tests: &[Test], value: &Value, inputs: Inputs<'_>) -> Fit {
    let inner = |value| outcome_of_any_type(tests, value, inputs);
    match value {
        _ if tests.iter().all(|test| test.is_about(value)) => {
            every(tests.iter().map(|it| it.apply(Some(value), inputs)))
        }
        Value::Array(items) => some(items.iter().map(inner)).min(Fit::Maybe),
        Value::Object(object) => some(object.values().map(inner)).min(Fit::Maybe),
        Value::Number(_) | Value::Bool(_) => outcome_of_any_type(tests, &value.to_string().into(), inputs),
        Value::String(_) | Value::Null => Fit::No,
    }
}

impl Test {
    fn compile(doc: &TestDoc, owner: &Text) -> Result<Vec<Self>, Fault> {
        type Holds = fn(Ordering) -> bool;
        let orders: [(_, Holds, _); 4] = [
            (">", Ordering::is_gt, &doc.gt),
            (">=", Ordering::is_ge, &doc.gte),
            ("<", Ordering::is_lt, &doc.lt),
            ("<=", Ordering::is_le, &doc.lte),
        ];
        let mut tests = Vec::new();
        if let Some(operand) = &doc.eq {
            tests.push(Self::Eq(Operand::compile(operand, "a value", |_| true)?));
        }
        if let Some(operand) = &doc.one_of {
            tests.push(Self::In(Operand::compile(operand, "a list", Value::is_array)?));
        }
        for (sign, holds, operand) in orders {
            let Some(operand) = operand else { continue };
            tests.push(Self::Order(sign, holds, Operand::compile(operand, "a number", |it| number(it).is_some())?));
        }
        if let Some(At { value, span }) = &doc.glob {
            let globs = expand_braces(value).and_then(|all| all.iter().map(|it| Segments::parse(parts(it))).collect());
            tests.push(Self::Glob(value.clone(), globs.map_err(|why| Fault::new(*span, why))?));
        }
        if let Some(At { value, span }) = &doc.matches {
            let regex = RegexBuilder::new(value).size_limit(REGEX_BYTES).build();
            tests
                .push(Self::Matches(regex.map_err(|why| Fault::new(*span, format!("bad regular expression: {why}")))?));
        }
        tests.extend(doc.exists.map(Self::Exists));
        for (wrap, inner) in [(Self::Not as fn(_) -> _, &doc.not), (Self::Any, &doc.any), (Self::All, &doc.all)] {
            tests.extend(inner.as_ref().map(|inner| Self::compile(&inner.value, owner)).transpose()?.map(wrap));
        }
        if tests.is_empty() {
            let fault = Fault::new(owner.span, format!("`{}` has an empty test", quote(&owner.value)));
            return Err(fault.hint("Write one such as { eq: yes } or { gt: 100 }."));
        }
        Ok(tests)
    }

    fn reads_facts(&self) -> bool {
        match self {
            Self::Eq(operand) | Self::In(operand) | Self::Order(_, _, operand) => operand.reads_facts(),
            Self::Glob(..) | Self::Matches(_) | Self::Exists(_) => false,
            Self::Not(tests) | Self::Any(tests) | Self::All(tests) => tests.iter().any(Self::reads_facts),
        }
    }

    /// Whether a value is of the type that this tests.
    fn is_about(&self, value: &Value) -> bool {
        match self {
            Self::Order(..) => number(value).is_some(),
            Self::Glob(..) | Self::Matches(_) => value.is_string(),
            Self::Eq(Operand::Value(Value::Bool(_))) => value.is_boolean() || value == "true" || value == "false",
            Self::Eq(_) | Self::In(_) | Self::Exists(_) => true,
            Self::Not(tests) => tests.iter().all(|test| test.is_about(value)),
            Self::Any(tests) | Self::All(tests) => value.is_array() || tests.iter().all(|test| test.is_about(value)),
        }
    }

    fn apply(&self, value: Option<&Value>, inputs: Inputs<'_>) -> Fit {
        let all = |tests: &[Self], value| every(tests.iter().map(|test| test.apply(value, inputs)));
        let items = || match value {
            Some(Value::Array(items)) => items.as_slice(),
            one => one.map(std::slice::from_ref).unwrap_or_default(),
        };
        let text = |matches: &dyn Fn(&str) -> Fit| match value {
            None | Some(Value::Null) => Fit::No,
            Some(Value::String(text)) => matches(text),
            Some(_) => Fit::Maybe,
        };
        match self {
            Self::Eq(operand) => operand.equals(value, inputs),
            Self::In(Operand::List(operands)) => some(operands.iter().map(|it| it.equals(value, inputs))),
            Self::In(operand) => match operand.get(inputs) {
                Some(Value::Array(items)) => some(items.iter().map(|item| equal(value, item))),
                _ => Fit::Maybe,
            },
            Self::Order(_, holds, operand) => {
                let order = || compare(&number(value?)?, &number(operand.get(inputs)?)?);
                order().map_or(Fit::Maybe, |order| fit(holds(order)))
            }
            Self::Glob(_, globs) => text(&|text| glob(globs, text)),
            Self::Matches(regex) => text(&|text| fit(regex.is_match(text))),
            Self::Exists(wanted) => fit(value.is_some_and(|value| !value.is_null()) == *wanted),
            Self::Not(tests) => match all(tests, value) {
                Fit::Maybe => Fit::Maybe,
                inner => fit(inner == Fit::No),
            },
            Self::Any(tests) => some(items().iter().map(|item| all(tests, Some(item)))),
            // An allow that holds for all of a list must not hold for want of one.
            Self::All(_) if value.is_none() => Fit::Maybe,
            Self::All(tests) => every(items().iter().map(|item| all(tests, Some(item)))),
        }
    }
}

impl Operand {
    fn compile(written: &At<Json>, expected: &str, is_valid: fn(&Value) -> bool) -> Result<Self, Fault> {
        let operand = Self::new(&written.value.0);
        if !matches!(operand, Self::Variable(_)) && !is_valid(&written.value.0) {
            return Err(Fault::new(written.span, format!("expected {expected} or a `$variable`")));
        }
        Ok(operand)
    }

    fn new(value: &Value) -> Self {
        let names_variable = |rest: &str| rest.starts_with(|c: char| c.is_alphabetic() || c == '_');
        match (value, value.as_str().and_then(|text| text.strip_prefix('$'))) {
            (_, Some(escaped)) if escaped.starts_with('$') => Self::Value(escaped.into()),
            (_, Some(name)) if names_variable(name) => Self::Variable(ArgumentPath::new(&format!("${name}"))),
            (Value::Array(items), _) => Self::List(items.iter().map(Self::new).collect()),
            _ => Self::Value(value.clone()),
        }
    }

    fn reads_facts(&self) -> bool {
        match self {
            Self::Value(_) => false,
            Self::Variable(path) => path.is_fact(),
            Self::List(operands) => operands.iter().any(Self::reads_facts),
        }
    }

    fn get<'a>(&'a self, inputs: Inputs<'a>) -> Option<&'a Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::Variable(path) => path.get(inputs),
            Self::List(_) => None,
        }
    }

    fn equals(&self, value: Option<&Value>, inputs: Inputs<'_>) -> Fit {
        match (self, value) {
            (Self::List(operands), Some(Value::Array(items))) if operands.len() == items.len() => {
                every(operands.iter().zip(items).map(|(operand, item)| operand.equals(Some(item), inputs)))
            }
            (Self::List(_), _) => Fit::No,
            _ => self.get(inputs).map_or(Fit::Maybe, |operand| equal(value, operand)),
        }
    }
}

fn every(fits: impl Iterator<Item = Fit>) -> Fit {
    fits.min().unwrap_or(Fit::Yes)
}

fn some(fits: impl Iterator<Item = Fit>) -> Fit {
    fits.max().unwrap_or(Fit::No)
}

/// The parts between slashes. An empty one becomes `/`, so that a leading or doubled slash has to match too.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split('/').map(|part| if part.is_empty() { "/" } else { part })
}

/// The text may be a path or not, so it is left open wherever that would change the answer.
fn glob(globs: &[Segments], text: &str) -> Fit {
    let covers = |subject: &[Segment]| globs.iter().any(|glob| glob.covers(subject, Rules::default()));
    if text.starts_with("//") || parts(text).any(|part| part == "..") {
        return Fit::Maybe;
    }
    let as_path: Vec<_> = parts(text).map(|part| Segment::Name(part.into())).collect();
    fit(covers(&as_path)).max(fit(covers(&[Segment::Name(text.into())])).min(Fit::Maybe))
}

fn equal(value: Option<&Value>, operand: &Value) -> Fit {
    match (value, operand) {
        (None, _) => Fit::No,
        // Two strings are compared as text: order 007 is not order 7.
        (Some(Value::String(a)), Value::String(b)) => fit(a == b),
        // A tool may well read "true" as true, or ["x"] as "x".
        (Some(Value::String(_) | Value::Number(_)), Value::Bool(_)) => Fit::Maybe,
        (Some(Value::Array(items)), one) if !one.is_array() => {
            some(items.iter().map(|it| equal(Some(it), one))).min(Fit::Maybe)
        }
        (Some(value), _) => match number(value).zip(number(operand)) {
            Some((a, b)) => fit(compare(&a, &b) == Some(Ordering::Equal)),
            None => fit(value == operand),
        },
    }
}

/// A number, or a string that holds one.
pub fn number(value: &Value) -> Option<Number> {
    match value {
        Value::Number(number) => Some(number.clone()),
        Value::String(text) => match text.trim().parse().ok().and_then(Number::from_i128) {
            Some(whole) => Some(whole),
            None => Number::from_f64(text.trim().parse().ok()?),
        },
        _ => None,
    }
}

fn compare(a: &Number, b: &Number) -> Option<Ordering> {
    match a.as_i128().zip(b.as_i128()) {
        Some((a, b)) => Some(a.cmp(&b)),
        None => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}

fn join<T: fmt::Display>(f: &mut fmt::Formatter<'_>, items: impl IntoIterator<Item = T>, between: &str) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(index, it)| write!(f, "{}{it}", if index == 0 { "" } else { between }))
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (word, tests) = match self {
            Self::Eq(operand) => return write!(f, "= {operand}"),
            Self::In(operand) => return write!(f, "in {operand}"),
            Self::Order(sign, _, operand) => return write!(f, "{sign} {operand}"),
            Self::Glob(text, _) => return write!(f, "like {text}"),
            Self::Matches(regex) => return write!(f, "matches {regex}"),
            Self::Exists(present) => {
                return f.write_str(if *present { "is present" } else { "is absent" });
            }
            Self::Not(tests) => ("not", tests),
            Self::Any(tests) => ("any", tests),
            Self::All(tests) => ("all", tests),
        };
        let (open, close) = if tests.len() > 1 { ("(", ")") } else { ("", "") };
        write!(f, "{word} {open}").and_then(|()| join(f, tests, " and ")).and_then(|()| f.write_str(close))
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(f),
            Self::Variable(path) => path.fmt(f),
            Self::List(items) => f.write_str("[").and_then(|()| join(f, items, ", ")).and_then(|()| f.write_str("]")),
        }
    }
}
