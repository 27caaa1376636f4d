//! The `turn` and `response` events, around a model request.

use toolgate_protocol::{Amount, Decision, Error, FullResponse, Receipt, Turn, Verdict};

use super::Session;
use crate::decide::{Cause, Finding, Warning, budgets, explanation, safeguards, spending};
use crate::render::{self, Subject, messages};
use crate::state::{Lineage, Stop};

impl Session {
    #[inline(never)]
    pub(super) fn turn(&mut self, agent: &str, turn: &Turn) -> Result<Decision, Error> {
        let lineage = self.lineage(agent)?;
        let mut decision = self.stop_of_turn(&lineage, turn).unwrap_or_else(|| self.allowed_turn(&lineage));
        let wants_explanations = lineage.wants_explanations().is_some();

        if !self.goes_ahead(&decision) {
            self.agent_mut(agent)?.stop = Some(Stop::of(&decision));
            return Ok(decision);
        }
        let mut notes = self.take_untold(agent);
        if !notes.is_empty() {
            notes.extend(decision.warning.take());
            decision.warning = Some(notes.join(" "));
        }
        let agent = self.agent_mut(agent)?;
        agent.stop = None;
        agent.has_free_turn = false;
        agent.last_input = safeguards::input_tokens(turn).or(agent.last_input);
        agent.epoch = agent.epoch.wrapping_add(1);
        agent.debt.owed &= wants_explanations;
        let (tools, notice) = agent.debt.begin_turn();
        decision.tools = Some(tools);
        decision.notice = notice;
        Ok(decision)
    }

    fn stop_of_turn(&self, lineage: &Lineage<'_>, turn: &Turn) -> Option<Decision> {
        if let Some(runaway) = safeguards::of_turn(lineage, &self.state, turn) {
            return Some(render::lone_decision(&Finding::of_runaway(runaway, lineage.agent), Subject::Agent));
        }
        if let Some(spent) = budgets::stop(self.books(), lineage) {
            return Some(render::lone_decision(&spent, Subject::Agent));
        }
        for (owner, past) in spending::overspending(lineage, Amount::ZERO) {
            if self.stops_turns(lineage, past) && !lineage.agent.has_free_turn {
                return Some(render::budget_refusal(Verdict::Stop, owner, past));
            }
        }
        Some(render::lone_decision(&explanation::abandoned(lineage)?, Subject::Agent))
    }

    /// Usage with no price can be put to an approver at the next call, if there is one. But no approver lifts an entry
    /// of `budgets`.
    fn stops_turns(&self, lineage: &Lineage<'_>, past: spending::Overspending) -> bool {
        let has_no_approver = self.context.interactive == Some(false) || lineage.denies_unresolved();
        past.is_certain() || has_no_approver || lineage.policies().any(|(_, policy)| policy.has_budget_of_cost())
    }

    fn allowed_turn(&self, lineage: &Lineage<'_>) -> Decision {
        let mut decision = messages::turn_allowed();
        let overspending = spending::overspending(lineage, Amount::ZERO);
        decision.warning = match overspending.into_iter().find(|&(_, past)| !self.stops_turns(lineage, past)) {
            Some((owner, past)) => {
                Some(render::reason(&Finding::new(Verdict::Ask, Cause::Overspent(past), owner), Subject::Agent))
            }
            None => self.budget_warning(lineage),
        };
        for (_, policy) in lineage.policies() {
            decision.hidden.extend_from_slice(&policy.hidden);
        }
        decision
    }

    #[inline(never)]
    pub(super) fn response(&mut self, agent: &str, response: FullResponse) -> Result<Receipt, Error> {
        let usage = response.usage.unwrap_or_default();
        let in_cache = usage.cached_tokens.unwrap_or(0).saturating_add(usage.cache_write_tokens.unwrap_or(0));
        let tokens = usage.input_tokens.unwrap_or(0).max(in_cache).saturating_add(usage.output_tokens.unwrap_or(0));
        let cost = response.cost.or_else(|| self.policy.cost(response.model.as_deref().unwrap_or_default(), &usage));
        self.spend(agent, cost.unwrap_or_default(), tokens)?;
        self.state.agents.each_upward(agent, &mut |agent| {
            agent.spent.turns = agent.spent.turns.saturating_add((!response.aside).into());
            agent.spent.is_unpriced |= cost.is_none() && tokens > 0;
        });
        let mut explained = false;
        if !response.aside {
            let speaker = self.agent_mut(agent)?;
            speaker.epoch = speaker.epoch.wrapping_add(1);
            explained = speaker.debt.take_reply(response.text.as_deref().unwrap_or_default());
        }
        let warning = self.budget_warning(&self.lineage(agent)?);
        Ok(Receipt { explained: Some(explained), warning, ..Receipt::default() })
    }

    /// Counts what has been spent against an agent, its ancestors, and the `budgets` of their policies.
    pub(super) fn spend(&mut self, agent: &str, cost: Amount, tokens: u64) -> Result<(), Error> {
        let charges =
            budgets::charges(self.books(), self.lineage(agent)?.counted_by(self.candidate.as_deref()), cost, tokens);
        for (owner, charge) in &charges {
            self.state.charge(owner, charge);
        }
        self.state.agents.each_upward(agent, &mut |agent| agent.spent.add(tokens, cost));
        Ok(())
    }

    pub(super) fn budget_warning(&self, lineage: &Lineage<'_>) -> Option<String> {
        Some(render::warning(Warning::NearCap(budgets::nearly_spent(self.books(), lineage)?), Subject::Agent))
    }
}
