//! The events that begin and end things: sessions, steps, sub-agents, budgets, folders and marks.

use std::rc::Rc;

use serde_json::Value;
use toolgate_protocol::{
    Budget, Code, Context, Decision, Error, ErrorCode, PolicySource, ROOT, Receipt, Spawn, Verdict,
};

use super::agents::{OwnProfile, Stop};
use super::history::History;
use super::{Agent, Session};
use crate::Policy;
use crate::decide::{budget, safeguards};
use crate::policy::settings::MOST_AGENTS;
use crate::text::quote;

/// Each sub-agent may bring a profile, and the state keeps its text.
const MOST_PROFILE_BYTES: usize = 64 << 10;
/// Each is looked up on the disk for every call that names a path.
const MAX_CHECKOUTS: usize = 256;

impl Session {
    pub(super) fn start(&mut self, context: Context) -> Receipt {
        self.context = Rc::new(context);
        Receipt::default()
    }

    pub(super) fn step(&mut self, id: &str) -> Result<Receipt, Error> {
        let agent = self.state.agents.get_mut(id)?;
        (agent.spent.calls_in_step, agent.spent.step_began) = (0, self.state.serial);
        agent.children.finished = 0;
        if id == ROOT {
            self.state.agents.finished = 0;
        }
        Ok(Receipt::default())
    }

    pub(super) fn user(&mut self) -> Result<Receipt, Error> {
        let root = self.state.agents.get_mut(ROOT)?;
        (root.history, root.stop) = (History::default(), None);
        root.epoch = root.epoch.wrapping_add(1);
        root.debt.renew_patience();
        self.step(ROOT)
    }

    pub(super) fn spawn(&mut self, parent: &str, spawn: Spawn) -> Result<Decision, Error> {
        if self.state.agents.get(&spawn.child).is_ok() {
            let message = format!("An agent called `{}` is already running.", quote(&spawn.child));
            return Err(Error::new(ErrorCode::DuplicateAgent, message));
        }
        let profile = spawn.profile.filter(|profile| !profile.is_null()).map(own_profile).transpose()?;
        let lineage = self.lineage(parent)?;
        let overspent = || budget::findings(&lineage, 0.into()).into_iter().find(|it| it.code != Code::Unresolved);
        let refusal =
            safeguards::standing(&lineage, &self.state).or_else(|| safeguards::crowded(&lineage, &self.state));
        let refusal = refusal.map(Decision::from).or_else(|| overspent().map(|it| budget::enforce(it, Verdict::Deny)));
        let decision = match refusal {
            Some(refusal) => {
                Decision { result: Some(format!("The sub-agent did not start. {}", refusal.reason)), ..refusal }
            }
            None => Decision::new(Verdict::Allow, Code::WithinLimits, "The sub-agent is within every limit."),
        };

        if self.goes_ahead(&decision) && self.state.agents.len() < MOST_AGENTS {
            let (given, stated) =
                (spawn.budget.unwrap_or_default(), profile.as_ref().map(|it| &it.policy.guards.budget));
            let budget = Budget {
                cost: given.cost.into_iter().chain(stated.and_then(|it| it.cost)).min(),
                tokens: given.tokens.into_iter().chain(stated.and_then(|it| it.tokens)).min(),
            };
            let (parent, depth) = (Some(parent.into()), lineage.agent.depth + 1);
            self.state.agents.add(Agent { id: spawn.child, parent, depth, profile, budget, ..Agent::default() });
        } else if decision.decision == Verdict::Stop {
            self.state.agents.get_mut(parent)?.stop = Some(Stop::of(&decision));
        }
        Ok(decision)
    }

    pub(super) fn exit(&mut self, id: &str) -> Result<Receipt, Error> {
        let ended = self.state.agents.subtree(id)?;
        let calls = self.state.calls.iter().filter(|open| ended.contains(&open.agent));
        for (agent, id) in calls.map(|open| (open.agent.clone(), open.id.clone())).collect::<Vec<_>>() {
            self.state.calls.take(&agent, &id).into_iter().for_each(|open| self.abandon(&open));
        }
        let agent = self.state.agents.get(id)?;
        let (totals, stop) = (agent.spent.totals(), agent.stop.clone());
        self.state.agents.end(id, &ended)?;
        let (stop_reason, limit) = stop.map_or((None, None), |stop| (Some(stop.code), stop.limit));
        Ok(Receipt { totals: Some(totals), stop_reason, limit, ..Receipt::default() })
    }

    pub(super) fn set_budget(&mut self, id: &str, budget: &Budget) -> Result<Receipt, Error> {
        let own = &mut self.state.agents.get_mut(id)?.budget;
        *own = Budget { cost: budget.cost.or(own.cost), tokens: budget.tokens.or(own.tokens) };
        Ok(Receipt::default())
    }

    /// Dropping a folder would drop the rules that hold there, so one too many is refused.
    pub(super) fn add_checkout(&mut self, path: String) -> Result<Receipt, Error> {
        if self.state.checkouts.contains(&path) {
            return Ok(Receipt::default());
        }
        if self.state.checkouts.len() >= MAX_CHECKOUTS {
            let message = format!("A session can have at most {MAX_CHECKOUTS} further folders.");
            return Err(Error::new(ErrorCode::TooLarge, message));
        }
        self.state.checkouts.push(path);
        Ok(Receipt::default())
    }

    pub(super) fn mark(&mut self, name: &str) -> Receipt {
        let serial = self.state.next_serial();
        let mut is_known = false;
        for agent in self.state.agents.iter_mut() {
            let policy = match (&agent.parent, &agent.profile) {
                (None, _) => &self.policy,
                (_, Some(own)) => &own.policy,
                (_, None) => continue,
            };
            agent.marks.raise_by_name(name, serial, policy);
            is_known |= policy.watches.iter().any(|watch| watch.mark == name);
        }
        let warning = (!is_known).then(|| format!("No rule of this policy depends on the mark `{}`.", quote(name)));
        Receipt { warning, ..Receipt::default() }
    }
}

fn own_profile(profile: Value) -> Result<OwnProfile, Error> {
    let text = if let Value::String(text) = profile { text } else { profile.to_string() };
    if text.len() > MOST_PROFILE_BYTES {
        return Err(Error::new(ErrorCode::TooLarge, "A sub-agent's profile can be at most 64 KiB."));
    }
    Ok(OwnProfile { policy: Policy::load(&PolicySource::from_text(&text))?.into(), text })
}
