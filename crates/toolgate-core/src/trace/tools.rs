//! Gives a policy the descriptions of a coding agent's tools, as that agent's hook does.

use std::rc::Rc;

use toolgate_decider::Policy;
use toolgate_protocol::coding_agents::tools_layer;
use toolgate_protocol::{Context, Layer, Platform, PolicySource};

#[derive(PartialEq)]
pub struct CodingAgent {
    pub name: &'static str,
    /// What the command calls it.
    pub hook: &'static str,
    /// The shipped set that describes its tools.
    set: &'static str,
    /// The tool that runs PowerShell on Windows, and bash elsewhere.
    shell: Option<&'static str>,
}

pub const CLAUDE_CODE: CodingAgent =
    CodingAgent { name: "Claude Code", hook: "claude", set: "claude-code", shell: None };
pub const CODEX: CodingAgent = CodingAgent { name: "Codex", hook: "codex", set: "codex", shell: Some("Bash") };
pub const GEMINI_CLI: CodingAgent =
    CodingAgent { name: "Gemini CLI", hook: "gemini", set: "gemini-cli", shell: Some("run_shell_command") };

impl CodingAgent {
    /// The agent that a run's label `host` names, as it does in a hook's audit log.
    pub fn labelled(context: &Context) -> Option<&'static Self> {
        let label = context.labels.get("host")?.as_str()?;
        [&CLAUDE_CODE, &CODEX, &GEMINI_CLI].into_iter().find(|agent| agent.hook == label || agent.set == label)
    }
}

/// A policy as it was given, and as it is with the tools of each agent that has been met.
pub struct PolicyForAgents {
    pub given: Rc<Policy>,
    pub source: PolicySource,
    /// By the text of the layer that was added.
    with_tools: Vec<(String, Rc<Policy>)>,
}

impl PolicyForAgents {
    pub fn new(given: Policy, source: &PolicySource) -> Self {
        Self { given: given.into(), source: source.clone(), with_tools: Vec::new() }
    }

    pub fn get(&mut self, agent: Option<&CodingAgent>, context: &Context) -> Rc<Policy> {
        let Some(agent) = agent else { return self.given.clone() };
        let powershell = agent.shell.filter(|_| context.platform == Some(Platform::Windows));
        let text = tools_layer(agent.set, powershell);
        if let Some((_, policy)) = self.with_tools.iter().find(|(known, _)| *known == text) {
            return policy.clone();
        }
        let name = format!("the tools of {}", agent.name);
        let mut source = self.source.clone();
        if source.files.insert(name.clone(), text.clone()).is_none() {
            source.layers.insert(0, Layer { name, untrusted: false });
        }
        // Only a policy with no room for two more files fails here. Its tools are then reported as undescribed.
        let policy = Policy::load(&source).map_or_else(
            |_| self.given.clone(),
            |mut policy| {
                // Calibrating has changed these.
                policy.safeguards = self.given.safeguards;
                policy.into()
            },
        );
        self.with_tools.push((text, policy.clone()));
        policy
    }
}
