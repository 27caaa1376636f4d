//! A profile's guards. Each asks, and only an approver lifts one.

use hashbrown::HashSet;
use toolgate_protocol::{self as protocol, Budget};

use super::settings::Settings;
use crate::effect::ToolName;
use crate::pattern::ToolPattern;

#[derive(Debug, Default)]
pub struct Guards {
    pub denylist: Vec<ToolPattern>,
    /// One for each layer that has one. A tool has to be on them all.
    pub allowlists: Vec<Vec<ToolPattern>>,
    pub budget: Budget,
    pub max_calls: Option<u64>,
    pub asks_for_writes: bool,
    pub asks_for_apply: bool,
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

    pub fn view(&self) -> protocol::Guards {
        let mut allowlist = Vec::new();
        let mut seen = HashSet::new();
        for ToolPattern { text, .. } in self.allowlists.iter().flatten() {
            let is_on_all = self.allowlists.len() == 1 || !self.omits(ToolName::split(text));
            if is_on_all && seen.insert(text.clone()) {
                allowlist.push(text.clone());
            }
        }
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
