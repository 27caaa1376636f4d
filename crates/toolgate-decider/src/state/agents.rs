//! The tree of agents.

use std::rc::Rc;

use hashbrown::HashSet;
use toolgate_protocol::{Budget, Code, Decision, Limit, PolicySource, ROOT};

use super::debt::Debt;
use super::history::History;
use super::marks::Marks;
use super::meters::Meters;
use super::spent::Spent;
use super::table::Table;
use crate::policy::Policy;
use crate::sort::sort_by;

#[derive(Clone, Debug, Default)]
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
    /// The input tokens of its last allowed turn.
    pub last_input: Option<u64>,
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
#[derive(Clone, Debug, Default)]
pub struct OwnProfile {
    pub text: String,
    /// Compiled again when a snapshot is restored.
    pub policy: Rc<Policy>,
}

impl OwnProfile {
    /// The text is a built-in's name, one profile, or the JSON of a source, whose keys no profile has.
    pub fn source_of(text: &str) -> PolicySource {
        serde_json::from_str(text).unwrap_or_else(|_| PolicySource::from_text(text))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Children {
    pub running: u32,
    /// In this step.
    pub finished: u32,
}

/// The stop that an agent last met.
#[derive(Clone, Debug)]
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
    pub fn is_root(&self) -> bool {
        self.parent.is_none()
    }

    /// The policy whose state it keeps: the session's for the root, and else its own profile if it has one.
    pub fn own_policy<'a>(&'a self, of_session: &'a Policy) -> Option<&'a Policy> {
        if self.is_root() { Some(of_session) } else { Some(&self.profile.as_ref()?.policy) }
    }
}

#[derive(Clone, Debug)]
pub struct Agents {
    pub(super) running: Table<String, Box<Agent>>,
    /// Those that have exited in this step of the root.
    pub finished: u32,
}

impl Default for Agents {
    fn default() -> Self {
        let mut agents = Self { running: Table::default(), finished: 0 };
        agents.add(Agent { id: ROOT.into(), ..Agent::default() });
        agents
    }
}

impl Agents {
    /// How many are running.
    pub fn count(&self) -> u32 {
        self.running.len() as u32
    }

    pub fn get(&self, id: &str) -> Option<&Agent> {
        self.running.get(id).map(Box::as_ref)
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Agent> {
        self.running.get_mut(id).map(Box::as_mut)
    }

    pub fn parent_of(&self, agent: &Agent) -> Option<&Agent> {
        self.get(agent.parent.as_ref()?)
    }

    /// Every agent, in no order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        self.running.values_mut().map(Box::as_mut)
    }

    /// Every agent, each after its parent.
    pub fn top_down(&self) -> Vec<&Agent> {
        let mut agents: Vec<_> = self.running.values().map(Box::as_ref).collect();
        sort_by(&mut agents, |a, b| (a.depth, &a.id).cmp(&(b.depth, &b.id)));
        agents
    }

    /// Whether this is a tree, as one from a snapshot has to be shown to be.
    pub fn is_sound(&self) -> bool {
        let hangs_right = |agent: &Agent| match self.parent_of(agent) {
            Some(parent) => parent.depth.checked_add(1) == Some(agent.depth),
            None => agent.is_root() && agent.id == ROOT && agent.depth == 0,
        };
        self.get(ROOT).is_some() && self.running.iter().all(|(id, agent)| *id == agent.id && hangs_right(agent))
    }

    /// Changes an agent and each of its ancestors.
    pub fn each_upward(&mut self, id: &str, change: &mut dyn FnMut(&mut Agent)) {
        let mut next = self.get_mut(id);
        while let Some(agent) = next {
            change(agent);
            let Some(parent) = agent.parent.clone() else { return };
            next = self.get_mut(&parent);
        }
    }

    pub fn add(&mut self, child: Agent) {
        if let Some(parent) = child.parent.as_ref().and_then(|parent| self.get_mut(parent)) {
            parent.children.running = parent.children.running.saturating_add(1);
        }
        self.running.insert(child.id.clone(), child.into());
    }

    /// The names of an agent and its descendants.
    pub fn subtree(&self, agent: &Agent) -> HashSet<String> {
        let mut names = HashSet::new();
        names.insert(agent.id.clone());
        if agent.children.running == 0 {
            return names;
        }
        for other in self.top_down() {
            if other.parent.as_ref().is_some_and(|parent| names.contains(parent)) {
                names.insert(other.id.clone());
            }
        }
        names
    }

    /// Ends an agent, and the rest of its subtree.
    pub fn end(&mut self, id: &str, subtree: &HashSet<String>) {
        let Some(agent) = self.get_mut(id) else { return };
        agent.has_exited = true;
        agent.children = Children::default();
        if let Some(parent) = agent.parent.clone().and_then(|parent| self.get_mut(&parent)) {
            parent.children.running = parent.children.running.saturating_sub(1);
            parent.children.finished = parent.children.finished.saturating_add(1);
        }
        for id in subtree.iter().filter(|id| *id != ROOT) {
            self.running.remove(id);
            self.finished = self.finished.saturating_add(1);
        }
    }
}
