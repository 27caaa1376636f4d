//! What one stage has to say about a call.

use std::cmp::Reverse;

use toolgate_protocol::{Amount, Code, Decision, Limit, Stage, Verdict};

use crate::digest::Hasher;
use crate::policy::files::Span;

#[derive(Clone, Debug)]
pub struct Finding {
    pub stage: Stage,
    pub verdict: Verdict,
    pub code: Code,
    pub reason: String,
    /// The pattern of the rule that was met.
    pub rule: Option<String>,
    /// Where that is written, if in the session's own policy.
    pub span: Option<Span>,
    /// The effects that it is about, as indices.
    pub parts: Vec<usize>,
    pub limit: Option<Limit>,
    /// The role that an approver needs to lift it.
    pub role: Option<String>,
    /// Tells it from other findings of its stage that have the same code.
    pub subject: Option<String>,
}

impl Finding {
    pub fn new(stage: Stage, verdict: Verdict, code: Code, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self {
            stage,
            verdict,
            code,
            reason,
            rule: None,
            span: None,
            parts: Vec::new(),
            limit: None,
            role: None,
            subject: None,
        }
    }

    #[must_use]
    pub fn limit(self, agent: &str, setting: &str, max: impl Into<Amount>, observed: impl Into<Amount>) -> Self {
        let limit = Limit { agent: agent.into(), setting: setting.into(), max: max.into(), observed: observed.into() };
        Self { limit: Some(limit), ..self }
    }

    /// The least stands. Text breaks ties, so that the order of rules never shows in an answer.
    pub fn precedence(&self) -> impl Ord {
        (Reverse(self.verdict), self.stage, self.code, &self.rule, &self.reason)
    }

    /// What an approval has to name to lift this. A rule is the same rule whether it matched or only might have.
    pub fn key(&self) -> u64 {
        let code = (self.stage != Stage::Rules).then(|| self.code.to_string());
        let owner = self.limit.as_ref().map(|limit| limit.agent.as_str());
        let parts = [code.as_deref(), self.subject.as_deref(), self.role.as_deref(), owner];
        parts.into_iter().fold(&mut Hasher::default(), Hasher::optional).finish().short()
    }
}

impl From<Finding> for Decision {
    fn from(Finding { verdict, code, reason, rule, limit, .. }: Finding) -> Self {
        Self { rule, limit, ..Self::new(verdict, code, reason) }
    }
}
