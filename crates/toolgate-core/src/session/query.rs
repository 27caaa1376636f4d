//! Questions about a session that change nothing.

use toolgate_protocol::{
    self as protocol, AgentStatus, Amount, Body, Budget, Call, Error, Event, Explanation, NamedPaths, Pending, ROOT,
    Status,
};

use super::calls::fingerprint;
use super::resolve::edited;
use super::{Agent, Open, Session, bad_event};
use crate::author;
use crate::decide::{Case, facts};

impl Session {
    /// Its requests, grants and budgets as of `at`, or of its latest event.
    pub fn status(&self, at: Option<u64>) -> Status {
        let now = self.state.clock().max(at.unwrap_or(0));
        let agents = self.state.agents.top_down();
        let mut marks: Vec<String> =
            agents.iter().take(1).flat_map(|root| root.marks.set(&self.policy)).map(String::from).collect();
        marks.sort_unstable();
        marks.dedup();
        Status {
            id: self.context.id.clone(),
            labels: self.context.labels.clone(),
            policy: self.policy.digest.to_string(),
            now,
            pending: self.pending(now),
            grants: self
                .state
                .grants
                .live(now)
                .map(|it| protocol::Grant { rule: it.rule.clone(), expires_at: it.expires_at })
                .collect(),
            agents: agents.into_iter().filter_map(|agent| self.standing(agent)).collect(),
            marks,
        }
    }

    pub(super) fn pending(&self, now: u64) -> Vec<Pending> {
        self.state.calls.pending().filter_map(|open| open.as_pending(now)).collect()
    }

    fn standing(&self, agent: &Agent) -> Option<AgentStatus> {
        let budgets: Vec<_> = self.lineage(&agent.id).ok()?.budgets().collect();
        let cost: Option<Amount> = budgets.iter().filter_map(|(it, caps)| Some(caps.cost?.minus(it.spent.cost))).min();
        let tokens = budgets.iter().filter_map(|(it, caps)| Some(caps.tokens?.saturating_sub(it.spent.tokens))).min();
        Some(AgentStatus {
            id: agent.id.clone(),
            parent: agent.parent.clone(),
            depth: agent.depth,
            totals: agent.spent.totals(),
            budget: budgets.last()?.1.clone(),
            left: Budget { cost, tokens },
            stop_reason: agent.stop.as_ref().map(|stop| stop.code),
        })
    }

    /// What a host should look up in the file system before it sends this `call`, or this `resolve` with an edit.
    ///
    /// # Errors
    /// For any other event, and for an unknown agent or request.
    pub fn paths(&self, event: &Event) -> Result<NamedPaths, Error> {
        let agent = event.agent.as_deref().unwrap_or(ROOT);
        match &event.body {
            Body::Call(call) => self.consider(agent, call, true, named_paths),
            Body::Resolve(resolve) => {
                let open = self.addressed(agent, resolve)?;
                let call = open.request().map(|request| edited(request.call.clone(), resolve));
                call.map_or(Ok(NamedPaths::default()), |call| self.consider(&open.agent, &call, true, named_paths))
            }
            _ => Err(bad_event("only a `call` or a `resolve` names paths")),
        }
    }

    /// Whether a rule, limit, mark or description that bears on this `call` reads its `facts`.
    ///
    /// # Errors
    /// For any other event, and for an unknown agent.
    pub fn reads_facts(&self, event: &Event) -> Result<bool, Error> {
        let Body::Call(call) = &event.body else {
            return Err(bad_event("only a `call` has facts"));
        };
        self.consider(event.agent.as_deref().unwrap_or(ROOT), call, false, facts::are_read)
    }

    /// How this `call` would be decided if it arrived now.
    ///
    /// # Errors
    /// For any other event, and for an unknown agent.
    pub fn explain(&self, event: Event) -> Result<Explanation, Error> {
        let Body::Call(call) = &event.body else {
            return Err(bad_event("only a `call` can be explained"));
        };
        let mut trial = self.clone();
        if let Some(at) = event.at {
            trial.state.advance(at);
        }
        let mut explanation = trial.consider(event.agent.as_deref().unwrap_or(ROOT), call, false, author::explain)?;
        // The session has the last word: on who can be asked, and on a call that it has seen before.
        if let protocol::Answer::Decision(decision) = trial.handle(event)? {
            explanation.decision = protocol::Decision { request: None, ..decision };
        }
        Ok(explanation)
    }

    /// Lends out a call as it would be judged on arrival.
    pub(crate) fn consider<T>(
        &self,
        agent: &str,
        call: &Call,
        records_paths: bool,
        look: impl FnOnce(&Case<'_>) -> T,
    ) -> Result<T, Error> {
        self.with_case(call, &Open::new(0, agent, call, fingerprint(call)), true, records_paths, look)
    }
}

/// The call's own paths, and those of rules and protected places, which may lie behind links themselves.
fn named_paths(case: &Case<'_>) -> NamedPaths {
    if case.act.effects.len() == 1 {
        return NamedPaths::default();
    }
    let world = case.act.world();
    let patterns = case.lineage.policies().flat_map(|(_, policy)| policy.path_patterns());
    for anchor in patterns.flat_map(|pattern| pattern.as_places(world)) {
        world.place(anchor.resolved().cloned());
    }
    for path in &case.act.context.protected {
        world.locate_from_workspace(path);
    }
    world.take_named()
}
