//! The rule that each tool result be explained before the next call.

use toolgate_protocol::Verdict;

use super::case::{Case, Sending};
use super::finding::{Cause, Finding};
use crate::state::Lineage;

/// A model that has said nothing this often in a row is not going to.
const MAX_BLANK_REPLIES: u32 = 3;

pub fn judge<'a>(case: &Case<'a>, found: &mut Vec<Finding<'a>>) {
    let agent = case.lineage.agent;
    let cause = if agent.debt.has_called == Some(true) && !agent.debt.withheld {
        Cause::SecondCall
    } else if agent.debt.withheld || agent.debt.owed {
        Cause::Unexplained
    } else {
        return;
    };
    if case.sending == Sending::First && case.lineage.wants_explanations().is_some() {
        found.push(Finding::new(Verdict::Deny, cause, &agent.id));
    }
}

/// Stops the turn of a model that will not explain.
pub fn abandoned<'a>(lineage: &Lineage<'a>) -> Option<Finding<'a>> {
    let replies = lineage.agent.debt.blank_replies;
    if replies < MAX_BLANK_REPLIES || lineage.wants_explanations().is_none() {
        return None;
    }
    Some(Finding::new(Verdict::Stop, Cause::NeverExplained { replies, max: MAX_BLANK_REPLIES }, &lineage.agent.id))
}
