//! The settings of the approval gate.

use std::collections::BTreeMap;

use toolgate_protocol::{Approval, Duration, Error, ErrorCode, Risk};

use super::settings::Settings;
use crate::effect::ToolName;
use crate::pattern::ToolPattern;

#[derive(Debug, Default)]
pub struct Gate {
    pub auto_approve: bool,
    pub threshold: Risk,
    /// Each with whether it allows.
    pub overrides: Vec<(ToolPattern, bool)>,
    pub timeout: Option<Duration>,
    pub denies_unresolved: bool,
    pub default_role: Option<String>,
}

impl Gate {
    /// A gate that belongs to no policy.
    pub fn alone(settings: &Approval) -> Result<Self, Error> {
        let faulty = |why| Error::new(ErrorCode::BadArgument, format!("In `tool_overrides`, {why}."));
        let mut overrides = Vec::new();
        for (name, &allows) in &settings.tool_overrides {
            overrides.push((ToolPattern::new(name).map_err(faulty)?, allows));
        }
        Ok(Self {
            auto_approve: settings.auto_approve,
            threshold: settings.risk_threshold,
            overrides,
            ..Self::default()
        })
    }

    pub fn set(&mut self, settings: &Settings) {
        self.auto_approve = settings.auto_approve == Some(true);
        self.threshold = settings.risk_threshold.unwrap_or_default();
        self.timeout = settings.timeout.or(None);
        self.denies_unresolved = settings.denies_unresolved == Some(true);
    }

    /// The tools that an override denies.
    pub fn denied(&self) -> impl Iterator<Item = &ToolPattern> {
        self.overrides.iter().filter(|(_, allows)| !allows && !self.auto_approve).map(|(pattern, _)| pattern)
    }

    pub fn denies(&self, tool: ToolName<'_>) -> bool {
        self.denied().any(|pattern| pattern.meets(tool))
    }

    pub fn always_allows(&self, tool: ToolName<'_>) -> bool {
        self.overrides.iter().any(|(pattern, allows)| *allows && pattern.admits(tool))
    }

    pub fn view(&self) -> Approval {
        let mut tool_overrides = BTreeMap::new();
        for (pattern, allows) in &self.overrides {
            let is_denied = tool_overrides.get(&pattern.text) == Some(&false);
            tool_overrides.insert(pattern.text.clone(), *allows && !is_denied);
        }
        Approval {
            auto_approve: self.auto_approve,
            risk_threshold: self.threshold,
            tool_overrides,
            timeout: self.timeout,
        }
    }
}
