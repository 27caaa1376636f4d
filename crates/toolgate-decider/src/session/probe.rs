//! How near an event comes to each safeguard, for those who study recorded runs.

use toolgate_protocol::{Body, Event, ROOT};

use super::Session;
use crate::decide::safeguards::{self, Safeguard};
use crate::state::{Phase, fingerprint};

impl Session {
    /// Names an agent's latest call. It changes when a call arrives, but not when one is sent again.
    #[doc(hidden)]
    pub fn latest_call(&self, agent: &str) -> Option<u64> {
        self.state.agents.get(agent)?.history.latest()
    }

    /// Whether the same call under this id would count as sent again.
    #[doc(hidden)]
    pub fn knows_call(&self, agent: &str, id: &str) -> bool {
        self.state.calls.get(agent, id).is_some()
    }

    /// Whether this very call has had its answer. Its id alone may have passed to another.
    pub(crate) fn has_answer_for(&self, event: &Event) -> bool {
        let Body::Call(call) = &event.body else { return false };
        let Some(open) = self.state.calls.get(event.agent.as_deref().unwrap_or(ROOT), &call.id) else { return false };
        let is_answered = match &open.phase {
            Phase::Allowed | Phase::Started => open.approval.is_some(),
            Phase::Denied(denial) => denial.standing.is_some(),
            Phase::Pending(_) => false,
        };
        is_answered && open.fingerprint == fingerprint(call)
    }

    /// For each safeguard that bears on the event, the lowest value that would let it through.
    #[doc(hidden)]
    pub fn demands(&self, event: &Event) -> Vec<(Safeguard, u64)> {
        let Some(agent) = self.state.agents.get(event.agent.as_deref().unwrap_or(ROOT)) else {
            return Vec::new();
        };
        let mut demands = match &event.body {
            Body::Call(call) => safeguards::demands_of_call(agent, fingerprint(call).short()),
            Body::Spawn(_) => safeguards::demands_of_spawn(agent, &self.state).into(),
            Body::Turn(turn) => {
                let input = safeguards::input_tokens(turn).map(|tokens| (Safeguard::Input, tokens));
                let growth = safeguards::growth(agent, turn).map(|tokens| (Safeguard::Growth, tokens));
                input.into_iter().chain(growth).collect()
            }
            _ => return Vec::new(),
        };
        let now = self.state.now.max(event.at.unwrap_or(0));
        demands.extend(self.state.began.map(|at| (Safeguard::Duration, now.saturating_sub(at))));
        demands
    }
}
