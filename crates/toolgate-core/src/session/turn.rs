//! The `turn` and `response` events, around a model request.

use toolgate_protocol::{Code, Decision, Error, Receipt, Response, Turn, Verdict};

use super::Session;
use super::agents::Stop;
use crate::decide::{budget, explanation, safeguards};

impl Session {
    pub(super) fn turn(&mut self, agent: &str, turn: &Turn) -> Result<Decision, Error> {
        let lineage = self.lineage(agent)?;
        // Usage with no price can be put to an approver at the next call, if there is one.
        let is_binding = |code| code != Code::Unresolved || self.context.interactive == Some(false);
        let (binding, lenient): (Vec<_>, Vec<_>) =
            budget::findings(&lineage, 0.into()).into_iter().partition(|finding| is_binding(finding.code));
        let overspent = binding.into_iter().next().filter(|_| !lineage.agent.has_free_turn);
        let stop = safeguards::standing(&lineage, &self.state)
            .or_else(|| safeguards::oversized(&lineage, turn))
            .map(Decision::from);
        let stop = stop
            .or_else(|| overspent.map(|finding| budget::enforce(finding, Verdict::Stop)))
            .or_else(|| explanation::abandoned(&lineage).map(Decision::from));
        let mut decision = stop.unwrap_or_else(|| Decision {
            warning: lenient.into_iter().next().map(|finding| finding.reason).or_else(|| budget::warning(&lineage)),
            hidden: lineage.policies().flat_map(|(_, policy)| policy.hidden.iter().cloned()).collect(),
            ..Decision::new(Verdict::Allow, Code::WithinLimits, "The turn is within every limit.")
        });

        let (goes_ahead, must_explain) = (self.goes_ahead(&decision), lineage.reminder().is_some());
        let agent = self.state.agents.get_mut(agent)?;
        agent.stop = (!goes_ahead).then(|| Stop::of(&decision));
        if goes_ahead {
            let (tools, notice) = agent.debt.begin_turn(must_explain);
            (decision.tools, decision.notice) = (Some(tools), notice);
            (agent.has_free_turn, agent.epoch) = (false, agent.epoch.wrapping_add(1));
        }
        Ok(decision)
    }

    pub(super) fn response(&mut self, agent: &str, response: &Response) -> Result<Receipt, Error> {
        let usage = response.usage.clone().unwrap_or_default();
        let tokens =
            usage.input_tokens.max(usage.cached_tokens).unwrap_or(0).saturating_add(usage.output_tokens.unwrap_or(0));
        let cost = response.cost.or_else(|| self.policy.cost(response.model.as_deref().unwrap_or_default(), &usage));
        self.state.agents.each_upward(agent, |agent| {
            agent.spent.add_turn(tokens, cost.unwrap_or_default());
            agent.spent.is_unpriced |= cost.is_none() && tokens > 0;
        });
        let speaker = self.state.agents.get_mut(agent)?;
        speaker.epoch = speaker.epoch.wrapping_add(1);
        let explained = speaker.debt.reply(response.text.as_deref().is_some_and(|text| !text.trim().is_empty()));
        Ok(Receipt {
            explained: Some(explained),
            warning: budget::warning(&self.lineage(agent)?),
            ..Receipt::default()
        })
    }
}
