//! An agent and its ancestors, whose policies and budgets all bind it.

use toolgate_protocol::{Budget, ROOT};

use super::agents::{Agent, Agents};
use crate::policy::Policy;
use crate::policy::audit::Redaction;
use crate::policy::safeguards::SafeguardLimits;

pub struct Lineage<'a> {
    /// From the root down.
    ancestors: Vec<&'a Agent>,
    pub agent: &'a Agent,
    /// The session's policy, which is the root's.
    pub policy: &'a Policy,
}

impl<'a> Lineage<'a> {
    pub fn of(agent: &'a Agent, agents: &'a Agents, policy: &'a Policy) -> Self {
        let mut ancestors = Vec::new();
        let mut child = agent;
        while let Some(parent) = agents.parent_of(child) {
            ancestors.push(parent);
            child = parent;
        }
        ancestors.reverse();
        Self { ancestors, agent, policy }
    }

    pub fn agents(&self) -> impl Iterator<Item = &'a Agent> {
        (0..=self.ancestors.len()).map(|depth| self.ancestors.get(depth).copied().unwrap_or(self.agent))
    }

    /// Each policy that binds the agent, with the agent that keeps its state.
    pub fn policies(&self) -> impl Iterator<Item = (&'a Agent, &'a Policy)> {
        self.agents().filter_map(|agent| Some((agent, agent.own_policy(self.policy)?)))
    }

    /// The profiles that its sub-agents brought.
    pub fn profiles(&self) -> Vec<&'a Policy> {
        let mut profiles = Vec::new();
        for agent in self.agents() {
            if let Some(own) = &agent.profile {
                profiles.push(&*own.policy);
            }
        }
        profiles
    }

    /// An agent's own caps: those that it was given, or else those of its policy.
    pub fn budget_of(&self, agent: &Agent) -> Budget {
        let Some(policy) = agent.own_policy(self.policy) else { return agent.budget.clone() };
        let stated = &policy.guards.budget;
        Budget { cost: agent.budget.cost.or(stated.cost), tokens: agent.budget.tokens.or(stated.tokens) }
    }

    pub fn denies_unresolved(&self) -> bool {
        self.policies().any(|(_, policy)| policy.gate.denies_unresolved)
    }

    /// The first that is named, from the root down.
    pub fn default_role(&self) -> Option<&'a str> {
        self.policies().find_map(|(_, policy)| policy.gate.default_role.as_deref())
    }

    pub fn redactions(&self) -> impl Iterator<Item = &'a Redaction> {
        self.policies().flat_map(|(_, policy)| &policy.redactions)
    }

    /// The policies whose budgets count what the agent spends, each with the agent that keeps its meters.
    /// A candidate in shadow is among them, so that it has counts of its own to go by.
    pub fn counted_by(&self, candidate: Option<&'a Policy>) -> impl Iterator<Item = (&'a str, &'a Policy)> {
        let binding = self.policies().map(|(owner, policy)| (owner.id.as_str(), policy));
        binding.chain(candidate.map(|policy| (ROOT, policy)))
    }

    pub fn safeguards(&self) -> SafeguardLimits {
        let mut safeguards = self.policy.safeguards;
        for profile in self.profiles() {
            safeguards = safeguards.with(&profile.stated);
        }
        safeguards
    }

    /// The first policy that wants results explained, if any does.
    pub fn wants_explanations(&self) -> Option<&'a Policy> {
        self.policies().map(|(_, policy)| policy).find(|policy| policy.requires_explanation)
    }
}
