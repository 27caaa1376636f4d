//! Collects what keeps a replay from being true, so that its figures never stand without their cause.

use toolgate_decider::Policy;
use toolgate_decider::effect::ToolName;
use toolgate_decider::sort::sort_by;
use toolgate_decider::text::quote;
use toolgate_protocol::coding_agents;
use toolgate_protocol::{Body, Call, Code, Decision, Event, Gap, GapKind, PolicySource, Verdict};

use crate::trace::run::Run;
use crate::trace::tools::{CodingAgent, PolicyForAgents};

/// Of each kind.
const MAX_GAPS: usize = 50;

#[derive(Default)]
pub struct Gaps {
    found: Vec<Gap>,
    /// The agents whose own logs were read, each with its runs.
    hooked: Vec<(&'static CodingAgent, u64)>,
}

impl Gaps {
    /// An MCP server's tools ask until they are allowed, which the suggestions see to.
    pub fn note_call(&mut self, policy: &Policy, call: &Call, decision: &Decision) {
        if call.server.is_some() || call.tool.starts_with("mcp__") || policy.describes(ToolName::of(call)) {
            return;
        }
        let argument = ["command", "cmd"].into_iter().find(|key| call.args.contains_key(*key));
        let asks_for_its_risk = (decision.decision, decision.code) == (Verdict::Ask, Code::RiskThreshold);
        if (argument.is_some() || asks_for_its_risk)
            && let Some(gap) = self.count(GapKind::UndescribedTool, &call.tool, 1)
            && gap.argument.is_none()
        {
            gap.argument = argument.map(String::from);
        }
    }

    pub fn note_event(&mut self, policy: &Policy, event: &Event) {
        let response = match &event.body {
            Body::Response(response) => response.clone().into(),
            Body::FullResponse(response) => response.clone(),
            _ => return,
        };
        if policy.lacks_price_for(&response) {
            self.count(GapKind::UnpricedModel, response.model.as_deref().unwrap_or_default(), 1);
        }
    }

    pub fn note_run(&mut self, run: &Run) {
        let Some(agent) = run.agent.filter(|_| run.is_hooked) else { return };
        match self.hooked.iter_mut().find(|(known, _)| *known == agent) {
            Some((_, runs)) => *runs += 1,
            None => self.hooked.push((agent, 1)),
        }
        if run.unread_calls > 0 {
            self.count(GapKind::UnreadScript, agent.name, run.unread_calls);
        }
        if !run.has_workspace && run.calls > 0 {
            self.count(GapKind::UnknownFolder, agent.name, 1);
        }
    }

    fn count(&mut self, kind: GapKind, name: &str, more: u64) -> Option<&mut Gap> {
        let name = quote(name);
        let is_it = |gap: &Gap| gap.kind == kind && gap.name == name;
        if !self.found.iter().any(is_it) && self.found.iter().filter(|gap| gap.kind == kind).count() < MAX_GAPS {
            self.found.push(Gap::new(kind, name.to_string()));
        }
        let gap = self.found.iter_mut().find(|gap| is_it(gap))?;
        gap.count += more;
        Some(gap)
    }

    pub fn finish(mut self, policy: &PolicyForAgents) -> Vec<Gap> {
        for gap in &mut self.found {
            gap.message = message(gap);
        }
        for (agent, runs) in std::mem::take(&mut self.hooked) {
            for (setting, notice) in unenforced(agent, policy) {
                if let Some(gap) = self.count(GapKind::UnenforcedSetting, setting, runs)
                    && gap.message.is_empty()
                {
                    gap.message = notice;
                }
            }
        }
        sort_by(&mut self.found, |a, b| a.kind.cmp(&b.kind).then(b.count.cmp(&a.count)).then(a.name.cmp(&b.name)));
        self.found
    }
}

fn unenforced(agent: &CodingAgent, policy: &PolicyForAgents) -> Vec<(&'static str, String)> {
    let Ok(plain) = Policy::load(&PolicySource::from_text("{}")) else { return Vec::new() };
    let host = format!("the hook for {}", agent.name);
    coding_agents::unenforced(agent.hook, &host, &policy.given.profile(), &policy.source, &plain.profile())
}

fn message(Gap { kind, name, argument, .. }: &Gap) -> String {
    const UNPRICED: &str = "so it holds whatever follows a reply. Add a price under `prices`, or remove the cap.";
    match (kind, argument) {
        (GapKind::UnpricedModel, _) if name.is_empty() => {
            format!(
                "The policy caps cost and has no price for replies that name no model (`\"*\"` fits those), {UNPRICED}"
            )
        }
        (GapKind::UnpricedModel, _) => format!("The policy caps cost and has no price for `{name}`, {UNPRICED}"),
        (GapKind::UndescribedTool, Some(argument)) => format!(
            "The policy does not describe `{name}`, so no rule sees its commands. \
             If it is a shell, add `tools: {{ {name}: {{ runs: {argument} }} }}`."
        ),
        (GapKind::UndescribedTool, None) => {
            format!("The policy does not describe `{name}`, so it asks each time. Give it a `risk` under `tools`.")
        }
        (GapKind::UnknownFolder, _) => {
            format!("A log of {name} does not name its folder, so its absolute paths count as outside the workspace.")
        }
        _ => format!("A script of {name} worked out a call's arguments as it ran, so that call was not judged."),
    }
}
