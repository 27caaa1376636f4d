//! A profile's guards. Each asks, and only an approver lifts one.

use toolgate_protocol::{
    self as protocol, Amount, Budget, Code, Error, ErrorCode, GuardQuery, GuardResult, ROOT, Stage, Verdict,
};

use super::{Case, Finding, budget};
use crate::pattern::{ToolName, ToolPattern};
use crate::policy::settings::Settings;
use crate::session::Spent;

/// The step that makes staged work real.
const APPLY: &str = "__apply__";

#[derive(Debug, Default)]
pub struct Guards {
    pub denylist: Vec<ToolPattern>,
    /// One for each layer that has one. A tool has to be on them all.
    pub allowlists: Vec<Vec<ToolPattern>>,
    pub budget: Budget,
    max_calls: Option<u64>,
    pub asks_for_writes: bool,
    asks_for_apply: bool,
}

/// What the guards look at in a call.
#[derive(Clone, Copy)]
struct Subject<'a> {
    tool: ToolName<'a>,
    is_write: bool,
    /// The calls so far in this step, unless this one is already among them.
    calls: Option<u64>,
}

pub fn judge(case: &Case<'_>, found: &mut Vec<Finding>) {
    for (owner, policy) in case.lineage.policies() {
        let calls = (!case.is_counted()).then_some(owner.spent.calls_in_step);
        policy.guards.check(&owner.id, Subject { tool: case.act.tool(), is_write: case.act.is_write, calls }, found);
    }
    if !case.is_counted() {
        found.extend(budget::findings(&case.lineage, case.act.cost));
    }
}

impl Guards {
    pub fn set(&mut self, settings: &Settings) {
        self.budget = Budget { cost: settings.max_total_cost.or(None), tokens: settings.max_total_tokens.or(None) };
        self.max_calls = settings.max_tool_calls_per_step.or(None);
        self.asks_for_writes = settings.require_approval_for_writes == Some(true);
        self.asks_for_apply = settings.require_approval_for_apply == Some(true);
    }

    pub fn denylists(&self, tool: ToolName<'_>) -> bool {
        self.denylist.iter().any(|listed| listed.meets(tool))
    }

    pub fn omits(&self, tool: ToolName<'_>) -> bool {
        self.allowlists.iter().any(|list| !list.iter().any(|listed| listed.admits(tool)))
    }

    fn check(&self, agent: &str, Subject { tool, is_write, calls }: Subject<'_>, found: &mut Vec<Finding>) {
        let ask = |code, reason: String| Finding::new(Stage::Guards, Verdict::Ask, code, reason);
        if self.denylists(tool) {
            found.push(ask(Code::Denylist, format!("The tool `{tool}` is on the denylist, so it needs approval.")));
        }
        if self.omits(tool) {
            found.push(ask(
                Code::Allowlist,
                format!("The tool `{tool}` is not on the allowlist, so it needs approval."),
            ));
        }
        if let Some((max, calls)) = self.max_calls.zip(calls).filter(|(max, calls)| calls >= max) {
            let reason = format!("The limit of {max} tool calls in one step is reached, so another needs approval.");
            found.push(ask(Code::CallLimit, reason).limit(
                agent,
                "max_tool_calls_per_step",
                max,
                calls.saturating_add(1),
            ));
        }
        if self.asks_for_writes && is_write {
            found.push(ask(Code::WriteApproval, format!("Writes need approval, and this call to `{tool}` may write.")));
        }
        if self.asks_for_apply && tool.name == APPLY {
            found.push(ask(Code::ApplyApproval, "Applying staged work needs approval.".into()));
        }
    }

    /// Asks the guards alone, outside any session.
    pub fn query(&self, query: &GuardQuery) -> Result<GuardResult, Error> {
        if query.tool.is_empty() {
            return Err(Error::new(ErrorCode::Validation, "The tool's name is empty."));
        }
        let negative = |name| Error::new(ErrorCode::BadArgument, format!("`{name}` cannot be negative."));
        let calls = u64::try_from(query.calls_so_far.unwrap_or(0)).map_err(|_| negative("calls_so_far"))?;
        let cost = match query.cost_so_far.unwrap_or(0.0) {
            ..0.0 => return Err(negative("cost_so_far")),
            cost => cost.try_into().unwrap_or(Amount::MAX),
        };
        let mut found = Vec::new();
        self.check(
            ROOT,
            Subject { tool: ToolName::split(&query.tool), is_write: query.is_write, calls: Some(calls) },
            &mut found,
        );
        let caps = Budget { tokens: None, ..self.budget };
        budget::check(ROOT, &caps, &Spent { cost, ..Spent::default() }, Amount::ZERO, &mut found);
        let first = found.into_iter().min_by_key(|finding| finding.code);
        Ok(first.map_or_else(GuardResult::allowed, |finding| GuardResult::blocked(finding.reason)))
    }

    pub fn view(&self) -> protocol::Guards {
        let on_all = |listed: &&ToolPattern| self.allowlists.len() == 1 || !self.omits(ToolName::split(&listed.text));
        let mut allowlist: Vec<_> = self.allowlists.iter().flatten().filter(on_all).map(|it| it.text.clone()).collect();
        let mut seen = hashbrown::HashSet::new();
        allowlist.retain(|name| seen.insert(name.clone()));
        protocol::Guards {
            tool_denylist: self.denylist.iter().map(|listed| listed.text.clone()).collect(),
            tool_allowlist: (!self.allowlists.is_empty()).then_some(allowlist),
            max_tool_calls_per_step: self.max_calls,
            max_total_cost: self.budget.cost,
            max_total_tokens: self.budget.tokens,
            require_approval_for_writes: self.asks_for_writes,
            require_approval_for_apply: self.asks_for_apply,
        }
    }
}
