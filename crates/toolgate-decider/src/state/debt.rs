//! Where an agent stands in the pattern of tool, explanation, tool, explanation.

use toolgate_protocol::{Notice, Tools};

#[derive(Clone, Debug, Default)]
pub struct Debt {
    pub owed: bool,
    pub blank_replies: u32,
    /// The latest turn had no tools.
    pub withheld: bool,
    /// The latest turn has not had its response.
    pub(super) awaits_reply: bool,
    /// The latest response has made its one call. Unset for a host that reports no turns.
    pub has_called: Option<bool>,
}

impl Debt {
    pub fn begin_turn(&mut self) -> (Tools, Option<Notice>) {
        let was_withheld = self.withheld;
        self.withheld = self.owed;
        self.awaits_reply = true;
        self.has_called = Some(false);
        if self.withheld {
            (Tools::None, Some(Notice::ToolsWithheld))
        } else if was_withheld {
            (Tools::All, Some(Notice::ToolsRestored))
        } else {
            (Tools::All, None)
        }
    }

    /// Takes what the model said, and tells whether that paid the debt.
    pub fn take_reply(&mut self, text: &str) -> bool {
        // A result that came while the model was already answering is one that it has not seen.
        let has_seen_result = self.withheld || !self.awaits_reply;
        self.withheld &= self.awaits_reply;
        self.awaits_reply = false;
        self.has_called = Some(false);
        if !self.owed || !has_seen_result {
            return false;
        }
        if text.trim().is_empty() {
            self.blank_replies = self.blank_replies.saturating_add(1);
            return false;
        }
        self.owed = false;
        self.blank_replies = 0;
        true
    }

    pub fn note_call(&mut self) {
        if self.has_called.is_some() {
            self.has_called = Some(true);
        }
    }
}
