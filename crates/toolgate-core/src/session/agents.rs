//! The tree of agents.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};
use toolgate_protocol::{Budget, Code, Decision, Error, ErrorCode, Limit, ROOT, Safeguards};

use super::history::History;
use super::ledger::{Meters, Spent};
use super::marks::Marks;
use crate::Policy;
use crate::decide::explanation::Debt;
use crate::text::quote;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Agent {
    pub id: String,
    pub parent: Option<String>,
    pub depth: u32,
    pub profile: Option<OwnProfile>,
    /// Caps that stand in for those of its profile.
    pub budget: Budget,
    /// What it and its descendants have used.
    pub spent: Spent,
    /// An approver let a call through a spent budget, so the model may see the result.
    pub has_free_turn: bool,
    /// Counts its turns and responses. A denial belongs to the one in which it was given.
    pub epoch: u64,
    pub children: Children,
    pub history: History,
    pub debt: Debt,
    pub stop: Option<Stop>,
    /// The state of its policy's limits and marks, which its descendants share.
    pub meters: Meters,
    pub marks: Marks,
    /// Only the root outlives its exit, for the sake of its totals.
    pub has_exited: bool,
}

/// A sub-agent's own profile.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnProfile {
    pub text: String,
    /// Compiled again when a snapshot is restored.
    #[serde(skip)]
    pub policy: Rc<Policy>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Children {
    pub running: u32,
    /// In this step.
    pub finished: u32,
}

/// The stop that an agent last met.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stop {
    pub code: Code,
    pub reason: String,
    pub limit: Option<Limit>,
}

impl Stop {
    pub fn of(decision: &Decision) -> Self {
        Self { code: decision.code, reason: decision.reason.clone(), limit: decision.limit.clone() }
    }

    /// A loop stop holds until a person speaks. Any other ends with its cause.
    pub fn holds(&self) -> bool {
        matches!(self.code, Code::RepeatCallLimit | Code::CycleLimit | Code::StallLimit | Code::PollingLimit)
    }
}

impl Agent {
    pub fn check_running(&self) -> Result<(), Error> {
        match self.has_exited {
            true => {
                Err(Error::new(ErrorCode::UnknownAgent, "The root agent has exited. Send `user` or `start` to go on."))
            }
            false => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Agents {
    running: BTreeMap<String, Box<Agent>>,
    /// Those that have exited in this step of the root.
    pub finished: u32,
}

impl Default for Agents {
    fn default() -> Self {
        let mut agents = Self { running: BTreeMap::new(), finished: 0 };
        agents.add(Agent { id: ROOT.into(), ..Agent::default() });
        agents
    }
}

fn unknown(id: &str) -> Error {
    Error::new(ErrorCode::UnknownAgent, format!("No agent called `{}` is running. A `spawn` starts one.", quote(id)))
}

impl Agents {
    pub fn len(&self) -> u32 {
        self.running.len() as u32
    }

    pub fn get(&self, id: &str) -> Result<&Agent, Error> {
        self.running.get(id).map(Box::as_ref).ok_or_else(|| unknown(id))
    }

    pub fn get_mut(&mut self, id: &str) -> Result<&mut Agent, Error> {
        self.running.get_mut(id).map(Box::as_mut).ok_or_else(|| unknown(id))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        self.running.values_mut().map(Box::as_mut)
    }

    /// Every agent, each after its parent.
    pub fn top_down(&self) -> Vec<&Agent> {
        let mut agents: Vec<_> = self.running.values().map(Box::as_ref).collect();
        agents.sort_by_key(|agent| agent.depth);
        agents
    }

    /// Whether this is a tree, as one from a snapshot has to be shown to be.
    pub fn is_sound(&self) -> bool {
        let hangs_right = |agent: &Agent| match &agent.parent {
            Some(parent) => self.get(parent).is_ok_and(|parent| parent.depth.checked_add(1) == Some(agent.depth)),
            None => agent.id == ROOT && agent.depth == 0,
        };
        self.get(ROOT).is_ok() && self.running.iter().all(|(id, agent)| *id == agent.id && hangs_right(agent))
    }

    pub fn lineage<'a>(&'a self, id: &str, policy: &'a Policy) -> Result<Lineage<'a>, Error> {
        let agent = self.get(id)?;
        let parent = |agent: &Agent| self.get(agent.parent.as_ref()?).ok();
        let mut ancestors: Vec<_> = std::iter::successors(parent(agent), |it| parent(it)).collect();
        ancestors.reverse();
        Ok(Lineage { ancestors, agent, policy })
    }

    /// Changes an agent and each of its ancestors.
    pub fn each_upward(&mut self, id: &str, mut change: impl FnMut(&mut Agent)) {
        let mut next = self.running.get_mut(id);
        while let Some(agent) = next {
            change(agent);
            next = agent.parent.clone().and_then(|parent| self.running.get_mut(&parent));
        }
    }

    pub fn add(&mut self, child: Agent) {
        if let Some(parent) = child.parent.as_ref().and_then(|parent| self.running.get_mut(parent)) {
            parent.children.running = parent.children.running.saturating_add(1);
        }
        self.running.insert(child.id.clone(), child.into());
    }

    /// The names of an agent and its descendants.
    pub fn subtree(&self, id: &str) -> Result<HashSet<String>, Error> {
        let agent = self.get(id)?;
        let mut names = HashSet::from([agent.id.clone()]);
        for other in if agent.children.running == 0 { Vec::new() } else { self.top_down() } {
            if other.parent.as_ref().is_some_and(|parent| names.contains(parent)) {
                names.insert(other.id.clone());
            }
        }
        Ok(names)
    }

    /// Ends an agent, and the rest of its subtree.
    pub fn end(&mut self, id: &str, subtree: &HashSet<String>) -> Result<(), Error> {
        match self.get(id)?.parent.clone() {
            Some(parent) => {
                let Children { running, finished } = &mut self.get_mut(&parent)?.children;
                (*running, *finished) = (running.saturating_sub(1), finished.saturating_add(1));
            }
            None => {
                let root = self.get_mut(ROOT)?;
                (root.has_exited, root.children) = (true, Children::default());
            }
        }
        for id in subtree.iter().filter(|id| *id != ROOT) {
            self.running.remove(id);
            self.finished = self.finished.saturating_add(1);
        }
        Ok(())
    }
}

/// An agent and its ancestors, whose policies and budgets all bind it.
pub struct Lineage<'a> {
    /// From the root down.
    ancestors: Vec<&'a Agent>,
    pub agent: &'a Agent,
    policy: &'a Policy,
}

impl<'a> Lineage<'a> {
    pub fn root_policy(&self) -> &'a Policy {
        self.policy
    }

    pub fn agents(&self) -> impl Iterator<Item = &'a Agent> {
        self.ancestors.iter().copied().chain([self.agent])
    }

    fn policy_of(&self, agent: &'a Agent) -> Option<&'a Policy> {
        if agent.parent.is_none() { Some(self.policy) } else { agent.profile.as_ref().map(|own| &*own.policy) }
    }

    /// Each policy that binds the agent, with the agent that keeps its state.
    pub fn policies(&self) -> impl Iterator<Item = (&'a Agent, &'a Policy)> {
        self.agents().filter_map(|agent| Some((agent, self.policy_of(agent)?)))
    }

    /// Each agent with its own caps.
    pub fn budgets(&self) -> impl Iterator<Item = (&'a Agent, Budget)> {
        self.agents().map(|agent| {
            let stated = self.policy_of(agent).map(|policy| &policy.guards.budget);
            let cost = agent.budget.cost.or(stated.and_then(|it| it.cost));
            (agent, Budget { cost, tokens: agent.budget.tokens.or(stated.and_then(|it| it.tokens)) })
        })
    }

    pub fn safeguards(&self) -> Safeguards {
        self.policies().skip(1).fold(self.policy.safeguards.clone(), |above, (_, own)| own.stated.safeguards(&above))
    }

    /// What follows each result, if any policy wants results explained.
    pub fn reminder(&self) -> Option<&'a str> {
        self.policies().find_map(|(_, policy)| policy.reminder.as_deref())
    }
}
