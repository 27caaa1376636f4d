//! Where a candidate's verdicts part from the live policy's, counted.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::Serialize;
use toolgate::Verdict;

use super::entry::Entry;
use crate::table::{Table, counted, number};

#[derive(Serialize)]
pub struct Tally {
    #[serde(flatten)]
    difference: Difference,
    count: u64,
}

/// Each rule is a code where no rule decided.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Difference {
    live: Verdict,
    live_rule: String,
    candidate: Verdict,
    candidate_rule: String,
}

/// The commonest comes first.
pub fn tally(entries: &[Entry]) -> Vec<Tally> {
    let mut counts = BTreeMap::new();
    for entry in entries {
        let Some(other) = &entry.candidate else { continue };
        let difference = Difference {
            live: entry.verdict.verdict(),
            live_rule: entry.rule.clone().unwrap_or_else(|| entry.code.to_string()),
            candidate: other.verdict,
            candidate_rule: other.cause(),
        };
        *counts.entry(difference).or_default() += 1;
    }
    let mut tallies: Vec<_> = counts.into_iter().map(|(difference, count)| Tally { difference, count }).collect();
    tallies.sort_by_key(|tally| Reverse(tally.count));
    tallies
}

pub fn write(text: &mut String, tallies: &[Tally]) -> fmt::Result {
    if tallies.is_empty() {
        return writeln!(
            text,
            "No candidate has given another verdict. `toolgate fleet show` tells whether there is one."
        );
    }
    let mut table = Table::new(&[">Count", "Live", "By", "Candidate", "By"]);
    for Tally { difference: Difference { live, live_rule, candidate, candidate_rule }, count } in tallies {
        table.row([number(*count), live.to_string(), live_rule.clone(), candidate.to_string(), candidate_rule.clone()]);
    }
    let all = counted(tallies.iter().map(|tally| tally.count).sum(), "decision");
    writeln!(text, "A candidate parts from the live policy in {all}.\n\n{table}")
}
