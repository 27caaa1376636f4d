//! How a call is decided. Nothing here changes state or makes a sentence.
//!
//! Each stage has a file of its name and reports what it finds against the call. The strictest
//! finding stands, and among equals the earliest stage's.

pub mod approval;
mod arguments;
pub mod budgets;
mod case;
mod counters;
mod evidence;
pub mod explanation;
pub mod facts;
mod finding;
pub mod guards;
mod limits;
mod marks;
pub mod needs;
pub mod polling;
mod portable;
mod protected;
mod remember;
pub mod reservation;
mod rules;
mod ruling;
pub mod safeguards;
pub mod spending;

use toolgate_protocol::{Code, Verdict};

pub use self::case::{Case, Sending};
pub use self::counters::Books;
pub use self::finding::{Cause, Finding, LimitStanding, concern_key, limit_key, rule_key};
pub use self::needs::{Need, Offer};
pub use self::rules::meets_apart_from_marks;
pub use self::ruling::{Ruling, Warning};

/// What each stage finds.
pub fn findings<'a>(case: &Case<'a>) -> Vec<Finding<'a>> {
    let mut found = Vec::with_capacity(4);
    if let Some(runaway) = safeguards::of_call(case) {
        found.push(Finding::of_runaway(runaway, case.lineage.agent));
    }
    explanation::judge(case, &mut found);
    arguments::judge(case, &mut found);
    rules::judge(case, &mut found);
    limits::judge(case, &mut found);
    protected::judge(case, &mut found);
    guards::judge(case, &mut found);
    budgets::judge(case, &mut found);
    approval::judge(case, &[], &mut found);
    for finding in found.iter_mut().filter(|finding| finding.code() == Code::Unresolved) {
        if case.lineage.denies_unresolved() {
            finding.verdict = Verdict::Deny;
        }
    }
    found
}

/// The ruling on a call.
pub fn judge<'a>(case: &Case<'a>) -> Ruling<'a> {
    ruling::weigh(case, findings(case))
}
