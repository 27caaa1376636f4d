//! Remembered approvals.

use serde::{Deserialize, Serialize};
use toolgate_protocol::{Error, ErrorCode, NewGrant, Receipt, Remember, Revoke};
use toolgate_shell::Programs;

use super::{Session, bad_event};
use crate::pattern::Pattern;
use crate::text::quote;

/// Past this many, the oldest is forgotten, and its calls ask again.
const MOST_GRANTS: usize = 256;
const MOST_RULE_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grants(Vec<Grant>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub rule: String,
    pub expires_at: Option<u64>,
    /// Compiled against the current table of programs. A rule that no longer reads grants nothing.
    #[serde(skip)]
    pub pattern: Option<Pattern>,
}

impl Grant {
    fn is_live(&self, now: u64) -> bool {
        self.expires_at.is_none_or(|end| now < end)
    }
}

impl Grants {
    pub fn live(&self, now: u64) -> impl Iterator<Item = &Grant> + Clone {
        self.0.iter().filter(move |grant| grant.is_live(now))
    }

    pub fn add(&mut self, rule: &str, span: Remember, programs: &Programs, now: u64) -> Result<(), Error> {
        let pattern = Pattern::from_text(rule, programs).map_err(bad_event)?;
        let expires_at =
            if let Remember::For(length) = span { Some(now.saturating_add(length.millis())) } else { None };
        self.0.retain(|grant| grant.is_live(now) && grant.rule != pattern.text);
        self.0.drain(..self.0.len().saturating_sub(MOST_GRANTS - 1));
        self.0.push(Grant { rule: pattern.text.clone(), expires_at, pattern: Some(pattern) });
        Ok(())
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

impl Session {
    pub(super) fn grant(&mut self, grant: &NewGrant) -> Result<Receipt, Error> {
        if grant.rule.len() > MOST_RULE_BYTES {
            return Err(Error::new(ErrorCode::TooLarge, "A granted rule can be at most 64 KiB."));
        }
        let span = grant.remember.unwrap_or(Remember::Session);
        let now = self.state.clock();
        self.state.grants.add(&grant.rule, span, &self.policy.programs, now).map(|()| Receipt::default())
    }

    pub(super) fn revoke(&mut self, Revoke { rule }: &Revoke) -> Result<Receipt, Error> {
        let Grants(grants) = &mut self.state.grants;
        let unknown = || Error::new(ErrorCode::UnknownGrant, format!("`{}` is not among the grants.", quote(rule)));
        grants.remove(grants.iter().position(|grant| grant.rule == rule.trim()).ok_or_else(unknown)?);
        Ok(Receipt::default())
    }
}
