//! The rule that each tool result be explained before the next call.

use serde::{Deserialize, Serialize};
use toolgate_protocol::{Code, Notice, Stage, Tools, Verdict};

use super::{Case, Finding};
use crate::session::Lineage;

/// A model that has said nothing this often in a row is not going to.
const MOST_BLANK_REPLIES: u32 = 3;

/// Where an agent stands in the pattern of tool, explanation, tool, explanation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Debt {
    owed: bool,
    blank_replies: u32,
    /// The latest turn had no tools.
    withheld: bool,
    /// The latest turn has not had its response.
    awaits_reply: bool,
    /// The latest response has made its one call. Unset for a host that reports no turns.
    has_called: Option<bool>,
}

pub fn judge(case: &Case<'_>, found: &mut Vec<Finding>) {
    let debt = &case.lineage.agent.debt;
    if !case.is_arriving || case.lineage.reminder().is_none() {
        return;
    }
    let (code, reason) = if debt.has_called == Some(true) && !debt.withheld {
        (Code::OneCallPerTurn, "Only the first call of a response runs. Explain its result, then make this call again.")
    } else if debt.withheld || debt.owed {
        (
            Code::ExplanationRequired,
            "The last tool result has to be explained, in a reply with no tool calls, before this call.",
        )
    } else {
        return;
    };
    found.push(Finding::new(Stage::Explanation, Verdict::Deny, code, reason));
}

/// Stops the turn of a model that will not explain.
pub fn abandoned(lineage: &Lineage<'_>) -> Option<Finding> {
    let blank = lineage.agent.debt.blank_replies;
    (blank >= MOST_BLANK_REPLIES && lineage.reminder().is_some()).then(|| {
        let reason = format!("The model was asked {blank} times to explain a tool result, and said nothing.");
        let finding = Finding::new(Stage::Explanation, Verdict::Stop, Code::ExplanationMissing, reason);
        finding.limit(&lineage.agent.id, "explanation", u64::from(MOST_BLANK_REPLIES), u64::from(blank))
    })
}

impl Debt {
    pub fn begin_turn(&mut self, is_required: bool) -> (Tools, Option<Notice>) {
        let was_withheld = self.withheld;
        self.owed &= is_required;
        (self.withheld, self.awaits_reply, self.has_called) = (self.owed, true, Some(false));
        match self.withheld {
            true => (Tools::None, Some(Notice::ToolsWithheld)),
            false => (Tools::All, was_withheld.then_some(Notice::ToolsRestored)),
        }
    }

    /// Takes the model's reply, and tells whether it paid the debt.
    pub fn reply(&mut self, has_text: bool) -> bool {
        // A result that came while the model was already answering is one that it has not seen.
        let has_seen_result = self.withheld || !self.awaits_reply;
        self.withheld &= self.awaits_reply;
        (self.awaits_reply, self.has_called) = (false, Some(false));
        if !(self.owed && has_seen_result) {
            return false;
        }
        self.owed = !has_text;
        self.blank_replies = if has_text { 0 } else { self.blank_replies.saturating_add(1) };
        has_text
    }

    pub fn note_call(&mut self) {
        self.has_called = self.has_called.map(|_| true);
    }

    pub fn incur(&mut self) {
        self.owed = true;
    }

    /// A person has spoken, so the model gets its tries again.
    pub fn renew_patience(&mut self) {
        self.blank_replies = 0;
    }
}
