//! Questions that change nothing: about a session, and to a policy's guards or a gate alone.

use toolgate_protocol::{
    self as protocol, AgentStatus, Amount, Answer, Approval, Body, Budget, Call, Decision, Error, Event, Explanation,
    FullExplanation, GuardQuery, GuardResult, Pending, Platform, ROOT, Risk, Status,
};

use super::Session;
use crate::decide::guards::GuardedCall;
use crate::decide::{Case, Sending, approval, facts, guards};
use crate::effect::ToolName;
use crate::policy::Policy;
use crate::policy::gate::Gate;
use crate::policy::tools::Entry;
use crate::render::{self, Subject, errors};
use crate::sort::sort_and_dedup;
use crate::state::{self, Agent, Lineage, OpenCall};

/// A call that waits for an approver, by the session's own clock.
pub struct Waiting {
    pub call: Call,
    pub since: u64,
    pub now: u64,
}

/// Which pending requests to find.
#[derive(Clone, Copy)]
pub enum Search<'a> {
    Token(&'a str),
    /// Those for the same tool with the same arguments.
    Like(&'a Call),
}

impl Session {
    /// Its requests, grants and budgets as of `at`, or of its latest event.
    pub fn status(&self, at: Option<u64>) -> Status {
        let now = self.state.clock().max(at.unwrap_or(0));
        let mut marks = Vec::new();
        if let Some(root) = self.state.agents.get(ROOT) {
            marks.extend(root.marks.set(&self.policy).map(String::from));
        }
        sort_and_dedup(&mut marks);
        let grant = |grant: &state::Grant| protocol::Grant { rule: grant.rule.clone(), expires_at: grant.expires_at };
        Status {
            id: self.context.id.clone(),
            labels: self.context.labels.clone(),
            policy: self.policy.digest.to_string(),
            now,
            pending: self.pending(now),
            grants: self.state.grants.live(now).map(grant).collect(),
            agents: self.state.agents.top_down().into_iter().map(|agent| self.status_of(agent)).collect(),
            marks,
        }
    }

    pub(super) fn pending(&self, now: u64) -> Vec<Pending> {
        still_waiting(self.state.calls.pending(), now)
    }

    pub(crate) fn find_pending(&self, search: Search<'_>, at: Option<u64>) -> Vec<Pending> {
        let mut found = self.state.calls.pending();
        match search {
            Search::Token(token) => found.retain(|open| open.token() == Some(token)),
            Search::Like(call) => {
                let fingerprint = state::fingerprint(call);
                found.retain(|open| open.fingerprint == fingerprint);
            }
        }
        still_waiting(found, self.state.clock().max(at.unwrap_or(0)))
    }

    /// The request that an ask has left.
    pub(crate) fn waiting(&self, ask: &Decision) -> Option<Waiting> {
        let request = self.state.calls.find_request(ask.request.as_ref()?)?.request()?;
        Some(Waiting { call: request.call.clone(), since: request.at, now: self.state.clock() })
    }

    pub(crate) fn platform(&self) -> Platform {
        self.context.platform.unwrap_or(Platform::Posix)
    }

    fn status_of(&self, agent: &Agent) -> AgentStatus {
        let lineage = Lineage::of(agent, &self.state.agents, &self.policy);
        let cost_left = |agent: &Agent| Some(lineage.budget_of(agent).cost?.minus(agent.spent.cost));
        let tokens_left = |agent: &Agent| Some(lineage.budget_of(agent).tokens?.saturating_sub(agent.spent.tokens));
        AgentStatus {
            id: agent.id.clone(),
            parent: agent.parent.clone(),
            depth: agent.depth,
            totals: agent.spent.totals(),
            budget: lineage.budget_of(agent),
            left: Budget {
                cost: lineage.agents().filter_map(cost_left).min(),
                tokens: lineage.agents().filter_map(tokens_left).min(),
            },
            stop_reason: agent.stop.as_ref().map(|stop| stop.code),
        }
    }

    /// Whether a rule, limit, mark or description that bears on this `call` reads its `facts`.
    ///
    /// # Errors
    /// For any other event, and for an unknown agent.
    pub fn reads_facts(&self, event: &Event) -> Result<bool, Error> {
        let Body::Call(call) = &event.body else { return Err(errors::has_no_facts()) };
        self.consider(event.agent.as_deref().unwrap_or(ROOT), call, facts::are_read)
    }

    /// How this `call` would be decided if it arrived now.
    ///
    /// # Errors
    /// For any other event, and for an unknown agent.
    pub fn explain(&self, event: Event) -> Result<Explanation, Error> {
        Ok(self.explain_in_full(event)?.explanation)
    }

    /// The same, with the call's consequences.
    ///
    /// # Errors
    /// As for [`explain`](Self::explain).
    pub fn explain_in_full(&self, event: Event) -> Result<FullExplanation, Error> {
        let Body::Call(call) = &event.body else { return Err(errors::cannot_be_explained()) };
        let mut trial = self.clone();
        if let Some(at) = event.at {
            trial.state.advance(at);
        }
        let mut full = trial.consider(event.agent.as_deref().unwrap_or(ROOT), call, render::explanation)?;
        // The session has the last word: on who can be asked, and on a call that it has seen before.
        if let Answer::Decision(decision) = trial.handle(event)? {
            full.explanation.decision = Decision { request: None, ..decision };
        }
        Ok(full)
    }

    /// Lends out a call as it would be judged on arrival.
    pub(super) fn consider<T>(&self, agent: &str, call: &Call, look: impl FnOnce(&Case<'_>) -> T) -> Result<T, Error> {
        let lineage = self.lineage(agent)?;
        let effects = self.effects_of(&lineage, call, None);
        let open = OpenCall::new(0, agent, call, state::fingerprint(call));
        Ok(look(&self.case(lineage, call, &effects, &open, Sending::First)))
    }
}

/// Asks a policy's guards alone. A tool that is described as writing writes, whatever the query says.
pub fn ask_guards(policy: &Policy, query: &GuardQuery) -> Result<GuardResult, Error> {
    if query.tool.is_empty() {
        return Err(errors::unnamed_tool());
    }
    let calls = u64::try_from(query.calls_so_far.unwrap_or(0)).map_err(|_| errors::negative("calls_so_far"))?;
    let cost = match query.cost_so_far.unwrap_or(0.0) {
        ..0.0 => return Err(errors::negative("cost_so_far")),
        cost => cost.try_into().unwrap_or(Amount::MAX),
    };
    let tool = ToolName::split(&query.tool);
    let is_described_as_writing = policy.tools.iter().flat_map(|table| table.best_entries(tool)).any(Entry::is_write);
    let call = GuardedCall { tool, is_write: query.is_write || is_described_as_writing, calls: Some(calls) };
    Ok(match guards::query(&policy.guards, &call, cost) {
        Some(finding) => GuardResult::blocked(render::reason(&finding, Subject::Tool(tool))),
        None => GuardResult::allowed(),
    })
}

/// Asks an approval gate alone.
pub fn ask_gate(settings: &Approval, tool: &str, risk: Risk, is_flagged: bool) -> Result<Decision, Error> {
    let tool = ToolName::split(tool);
    let finding = approval::query(&Gate::alone(settings)?, tool, risk, is_flagged);
    Ok(Decision { risk: Some(risk), ..render::lone_decision(&finding, Subject::Tool(tool)) })
}

fn still_waiting(calls: Vec<&OpenCall>, now: u64) -> Vec<Pending> {
    let waits = |open: &&OpenCall| open.request().is_some_and(|request| !request.has_expired(now));
    calls.into_iter().filter(waits).filter_map(OpenCall::as_pending).collect()
}
