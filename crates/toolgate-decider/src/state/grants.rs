//! Remembered approvals.

use serde::{Deserialize, Serialize};
use toolgate_protocol::Remember;
use toolgate_shell::Programs;

use crate::pattern::Pattern;

/// Past this many, the oldest is forgotten, and its calls ask again.
const MAX_GRANTS: usize = 256;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grants(Vec<Grant>);

#[derive(Clone, Debug, Default)]
pub struct Grant {
    pub rule: String,
    pub expires_at: Option<u64>,
    /// Compiled against the current table of programs. A rule that no longer reads grants nothing.
    pub pattern: Option<Pattern>,
}

impl Grant {
    fn is_live(&self, now: u64) -> bool {
        self.expires_at.is_none_or(|end| now < end)
    }
}

impl Grants {
    pub fn live(&self, now: u64) -> impl Iterator<Item = &Grant> {
        self.0.iter().filter(move |grant| grant.is_live(now))
    }

    pub fn add(&mut self, pattern: Pattern, length: Remember, now: u64) {
        let expires_at = match length {
            Remember::Session => None,
            Remember::For(duration) => Some(now.saturating_add(duration.millis())),
        };
        self.0.retain(|grant| grant.is_live(now) && grant.rule != pattern.text);
        while self.0.len() >= MAX_GRANTS {
            self.0.remove(0);
        }
        self.0.push(Grant { rule: pattern.text.clone(), expires_at, pattern: Some(pattern) });
    }

    /// Ends the grant of a rule, and gives it if there was one.
    pub fn remove(&mut self, rule: &str) -> Option<Grant> {
        let place = self.0.iter().position(|grant| grant.rule == rule)?;
        Some(self.0.remove(place))
    }

    pub fn end_timed(&mut self) {
        self.0.retain(|grant| grant.expires_at.is_none());
    }

    pub fn compile(&mut self, programs: &Programs) {
        for grant in &mut self.0 {
            grant.pattern = Pattern::from_text(&grant.rule, programs).ok();
        }
    }
}
