//! The programs that the command gates, and what each lets it see.

use std::fmt;

use anyhow::Result;
use clap::builder::PossibleValue;
use serde::{Deserialize, Serialize};
use toolgate::protocol::coding_agents;
use toolgate::{Policy, PolicyBuilder};

use super::agent::Agent;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Host {
    Mcp,
    #[serde(untagged)]
    Agent(Agent),
}

/// A server may have a tool of this name, but only the proxy can give the fact.
const PROXY_TOOLS: &str = include_str!("proxy.yaml");

impl clap::ValueEnum for Host {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self::Agent(Agent::Claude),
            Self::Agent(Agent::Codex),
            Self::Agent(Agent::Gemini),
            Self::Agent(Agent::Copilot),
            Self::Agent(Agent::Cursor),
            Self::Agent(Agent::Opencode),
            Self::Mcp,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Agent(agent) => agent.to_possible_value(),
            Self::Mcp => Some(PossibleValue::new("mcp").help("The MCP proxy")),
        }
    }
}

impl Host {
    /// Begins a policy with a layer that describes what it sends.
    pub fn tools(self) -> PolicyBuilder {
        match self {
            Self::Agent(agent) => agent.tools(),
            Self::Mcp => {
                let name = format!("the tools of {self}");
                Policy::builder().text(&name, PROXY_TOOLS).layer(name)
            }
        }
    }

    /// A sentence for each setting of the policy that can have no effect here.
    pub fn unenforced(self, policy: &Policy) -> Result<Vec<String>> {
        let plain = Policy::from_text("{}")?;
        let hook = match self {
            Self::Mcp => "mcp",
            Self::Agent(agent) => agent.name(),
        };
        let unenforced =
            coding_agents::unenforced(hook, &self.to_string(), policy.profile(), policy.source(), plain.profile());
        Ok(unenforced.into_iter().map(|(_, notice)| notice).collect())
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mcp => f.write_str("the MCP proxy"),
            Self::Agent(agent) => write!(f, "the hook for {agent}"),
        }
    }
}
