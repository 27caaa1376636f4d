//! A policy that runs in shadow beside the live one. It judges each event from the state that the live one has made.

use toolgate_protocol::{Answer, Body, CandidateVerdict, Decision, Event, ROOT};

use super::Session;
use crate::state;

impl Session {
    /// What the candidate would decide in the live policy's place. A call that is sent again has had its trial.
    pub(super) fn try_candidate(&self, event: &Event) -> Option<Decision> {
        let candidate = self.candidate.clone()?;
        let is_new = match &event.body {
            Body::Turn(_) | Body::Spawn(_) => true,
            Body::Call(call) => {
                let known = self.state.calls.get(event.agent.as_deref().unwrap_or(ROOT), &call.id);
                known.is_none_or(|open| open.fingerprint != state::fingerprint(call))
            }
            _ => false,
        };
        if !is_new {
            return None;
        }
        let mut trial = Self { candidate: None, news: None, ..self.clone() };
        trial.adopt(candidate).ok()?;
        match trial.handle(event.clone()) {
            Ok(Answer::Decision(decision)) => Some(decision),
            _ => None,
        }
    }

    pub(super) fn compare_candidate(
        &self,
        tried: Option<Decision>,
        live: Option<&Decision>,
    ) -> Option<CandidateVerdict> {
        let verdict_of = |decision: &Decision| decision.would.unwrap_or(decision.decision);
        let mut compared = CandidateVerdict::default();
        compared.policy = self.candidate.as_ref()?.digest.to_string();
        if let (Some(tried), Some(live)) = (tried, live)
            && verdict_of(&tried) != verdict_of(live)
        {
            compared.decision = Some(verdict_of(&tried));
            compared.code = Some(tried.code);
            compared.rule = tried.rule;
        }
        Some(compared)
    }
}
