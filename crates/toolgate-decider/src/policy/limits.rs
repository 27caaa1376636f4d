//! `limits`, and the polls that are meant to repeat.

use toolgate_protocol::{Amount, Duration, Verdict};
use toolgate_shell::Programs;

use super::document::{LimitDoc, PollDoc, Then};
use super::selectors;
use crate::digest::Hasher;
use crate::pattern::{ArgumentPath, Selector};
use crate::sort::sort_by;
use crate::source::{Fault, or_note};

/// An entry of `limits`.
#[derive(Debug)]
pub struct Limit {
    pub selectors: Vec<Selector>,
    pub sum: Option<ArgumentPath>,
    pub max: Amount,
    pub per: Option<Duration>,
    pub verdict: Verdict,
    pub reason: Option<String>,
    /// The name of its meter in a session's state: a digest of what it measures, so a new `max` keeps the count.
    pub meter: String,
}

/// An entry of `polling`.
#[derive(Debug)]
pub struct Poll {
    pub selector: Selector,
    pub duration: Duration,
}

impl Limit {
    pub fn compile(doc: &LimitDoc, programs: &Programs, faults: &mut Vec<Fault>) -> Self {
        let mut limit = Self {
            selectors: selectors::compile(&doc.patterns, &doc.unless.0, &doc.when, programs, faults),
            sum: doc.sum.as_ref().and_then(|path| or_note(ArgumentPath::parse(path), faults)),
            max: doc.max,
            per: doc.per,
            verdict: if doc.then == Some(Then::Ask) { Verdict::Ask } else { Verdict::Deny },
            reason: doc.reason.clone(),
            meter: String::new(),
        };
        limit.meter = limit.name_meter();
        limit
    }

    /// The patterns of its `unless`, in order.
    pub fn exceptions(&self) -> Vec<&str> {
        let patterns = self.selectors.first().map_or(&[][..], |selector| &selector.unless);
        let mut texts: Vec<_> = patterns.iter().map(|pattern| pattern.text.as_str()).collect();
        sort_by(&mut texts, Ord::cmp);
        texts
    }

    fn name_meter(&self) -> String {
        let mut hasher = Hasher::default();
        hasher.optional(self.sum.as_ref().map(ArgumentPath::text));
        hasher.number(self.per.map_or(0, Duration::millis)).number(self.selectors.len() as u64);
        for selector in &self.selectors {
            selector.identify(&mut hasher);
        }
        for exception in self.exceptions() {
            hasher.text(exception);
        }
        hasher.finish().medium_hex()
    }
}

impl Poll {
    /// A poll for each pattern.
    pub fn compile(doc: &PollDoc, programs: &Programs, faults: &mut Vec<Fault>) -> Vec<Self> {
        let selectors = selectors::compile(&doc.patterns, &[], &doc.when, programs, faults);
        selectors.into_iter().map(|selector| Self { selector, duration: doc.duration }).collect()
    }
}
