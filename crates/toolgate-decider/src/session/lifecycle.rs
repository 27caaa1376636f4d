//! The events that begin and end things: sessions, steps, sub-agents, budgets, folders and marks.

use std::rc::Rc;

use serde_json::Value;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Amount, Budget, Context, Decision, Error, ROOT, Receipt, Spawn, Verdict};

use super::Session;
use super::redact::Redactor;
use crate::decide::{Finding, budgets, safeguards, spending};
use crate::policy::settings::MAX_AGENTS;
use crate::policy::{Policy, is_name};
use crate::render::{self, Subject, errors, messages};
use crate::state::{Agent, History, Lineage, OwnProfile, SessionState, Stop};

/// Each sub-agent may bring a profile, and the state keeps its text.
const MAX_PROFILE_BYTES: usize = 64 << 10;
/// Each is looked up on the disk for every call that names a path.
const MAX_CHECKOUTS: usize = 256;

impl Session {
    /// Forgets all that events have changed.
    #[inline(never)]
    pub(super) fn reset(&mut self) {
        self.policy = self.opened_with.clone();
        let shared = std::mem::take(&mut self.state.shared);
        self.state = SessionState::new();
        self.state.shared = shared;
        self.outdate_analyses();
    }

    pub(super) fn start(&mut self, mut context: Context) -> Receipt {
        let mut receipt = Receipt::default();
        if let Some(mut redactor) = Redactor::new(self.policy.redactions.iter()) {
            redactor.learn_from(&context.vars, &Object::new());
            redactor.mask(&mut [&mut context.labels]);
            receipt.warning = redactor.has_masked().then(|| messages::LABELS_REDACTED.into());
        }
        self.context = Rc::new(context);
        receipt
    }

    #[inline(never)]
    pub(super) fn set_vars(&mut self, changes: Object) -> Receipt {
        let vars = &mut Rc::make_mut(&mut self.context).vars;
        for (name, value) in changes {
            if value.is_null() {
                vars.remove(&name);
            } else {
                vars.insert(name, value);
            }
        }
        self.outdate_analyses();
        Receipt::default()
    }

    #[inline(never)]
    pub(super) fn set_shadow(&mut self, is_on: bool) -> Receipt {
        Rc::make_mut(&mut self.context).shadow = is_on;
        Receipt::default()
    }

    pub(super) fn step(&mut self, id: &str) -> Result<Receipt, Error> {
        let serial = self.state.serial;
        let agent = self.agent_mut(id)?;
        agent.spent.calls_in_step = 0;
        agent.spent.step_began = serial;
        agent.children.finished = 0;
        if id == ROOT {
            self.state.agents.finished = 0;
        }
        Ok(Receipt::default())
    }

    pub(super) fn user(&mut self) -> Result<Receipt, Error> {
        let root = self.agent_mut(ROOT)?;
        root.has_exited = false;
        root.history = History::default();
        root.stop = None;
        root.epoch = root.epoch.wrapping_add(1);
        // A person has spoken, so the model gets its tries again.
        root.debt.blank_replies = 0;
        self.step(ROOT)
    }

    #[inline(never)]
    pub(super) fn spawn(&mut self, parent: &str, spawn: Spawn) -> Result<Decision, Error> {
        if self.state.agents.get(&spawn.child).is_some() {
            return Err(errors::duplicate_agent(&spawn.child));
        }
        let profile = match spawn.profile {
            None | Some(Value::Null) => None,
            Some(profile) => Some(own_profile(profile)?),
        };
        let lineage = self.lineage(parent)?;
        let decision = match self.refusal_of_child(&lineage) {
            Some(refusal) => messages::not_started(refusal),
            None => messages::spawn_allowed(),
        };

        if self.goes_ahead(&decision) && self.state.agents.count() < MAX_AGENTS {
            let given = spawn.budget.unwrap_or_default();
            let stated = profile.as_ref().map(|own| own.policy.guards.budget.clone()).unwrap_or_default();
            let budget = Budget { cost: lower(given.cost, stated.cost), tokens: lower(given.tokens, stated.tokens) };
            let depth = lineage.agent.depth + 1;
            let parent = Some(parent.into());
            self.state.agents.add(Agent { id: spawn.child, parent, depth, profile, budget, ..Agent::default() });
        } else if decision.decision == Verdict::Stop {
            self.agent_mut(parent)?.stop = Some(Stop::of(&decision));
        }
        Ok(decision)
    }

    fn refusal_of_child(&self, lineage: &Lineage<'_>) -> Option<Decision> {
        if let Some(runaway) = safeguards::of_spawn(lineage, &self.state) {
            return Some(render::lone_decision(&Finding::of_runaway(runaway, lineage.agent), Subject::Agent));
        }
        if let Some(spent) = budgets::stop(self.books(), lineage) {
            return Some(render::lone_decision(&spent, Subject::Agent));
        }
        let (owner, past) =
            spending::overspending(lineage, Amount::ZERO).into_iter().find(|(_, it)| it.is_certain())?;
        Some(render::budget_refusal(Verdict::Deny, owner, past))
    }

    #[inline(never)]
    pub(super) fn exit(&mut self, id: &str) -> Result<Receipt, Error> {
        let ended = self.state.agents.subtree(self.agent(id)?);
        let mut their_calls = Vec::new();
        for open in self.state.calls.all().into_iter().filter(|open| ended.contains(&open.agent)) {
            their_calls.push((open.agent.clone(), open.id.clone()));
        }
        for (agent, call) in their_calls {
            if let Some(open) = self.state.calls.take(&agent, &call) {
                self.abandon(&open);
            }
        }
        let agent = self.agent(id)?;
        let mut receipt = Receipt { totals: Some(agent.spent.totals()), ..Receipt::default() };
        if let Some(stop) = &agent.stop {
            receipt.stop_reason = Some(stop.code);
            receipt.limit.clone_from(&stop.limit);
        }
        self.state.agents.end(id, &ended);
        // Another agent may take its name, with another profile.
        self.outdate_analyses();
        Ok(receipt)
    }

    pub(super) fn set_budget(&mut self, id: &str, budget: &Budget) -> Result<Receipt, Error> {
        let own = &mut self.agent_mut(id)?.budget;
        *own = Budget { cost: budget.cost.or(own.cost), tokens: budget.tokens.or(own.tokens) };
        Ok(Receipt::default())
    }

    /// Dropping a folder would drop the rules that hold there, so one too many is refused.
    pub(super) fn add_checkout(&mut self, path: String) -> Result<Receipt, Error> {
        if self.state.checkouts.contains(&path) {
            return Ok(Receipt::default());
        }
        if self.state.checkouts.len() >= MAX_CHECKOUTS {
            return Err(errors::too_many_checkouts(MAX_CHECKOUTS));
        }
        self.state.checkouts.push(path);
        self.outdate_analyses();
        Ok(Receipt::default())
    }

    pub(super) fn mark(&mut self, name: &str) -> Receipt {
        let serial = self.state.next_serial();
        let mut is_watched = false;
        for agent in self.state.agents.iter_mut() {
            let policy = match &agent.profile {
                Some(own) => &own.policy,
                None if agent.is_root() => &self.policy,
                None => continue,
            };
            agent.marks.raise_by_name(name, serial, policy);
            is_watched |= policy.watches.iter().any(|watch| watch.mark == name);
        }
        let warning = if is_watched { None } else { Some(messages::unwatched_mark(name)) };
        Receipt { warning, ..Receipt::default() }
    }
}

fn own_profile(profile: Value) -> Result<OwnProfile, Error> {
    let text = if let Value::String(text) = profile { text } else { profile.to_string() };
    if text.len() > MAX_PROFILE_BYTES {
        return Err(errors::large_profile(MAX_PROFILE_BYTES));
    }
    match Policy::load(&OwnProfile::source_of(&text)) {
        Ok(policy) => Ok(OwnProfile { policy: policy.into(), text }),
        Err(error) if is_name(&text) => Err(errors::unknown_profile(&text, error)),
        Err(error) => Err(error),
    }
}

/// The lower of two caps, where none is no cap.
fn lower<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).min()
}
