//! The coding agents that a hook can gate.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toolgate::protocol::coding_agents::tools_layer;
use toolgate::{Policy, PolicyBuilder};

use super::places;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// GitHub Copilot CLI
    Copilot,
    /// Cursor
    Cursor,
    /// opencode
    Opencode,
}

impl Agent {
    pub const ALL: [Self; 6] = [Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor, Self::Opencode];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
            Self::Opencode => "opencode",
        }
    }

    /// Its shell, as its hook names it. The command line is in the argument `command`.
    pub fn shell(self) -> &'static str {
        match self {
            Self::Claude | Self::Codex => "Bash",
            Self::Gemini => "run_shell_command",
            Self::Copilot if cfg!(windows) => "powershell",
            Self::Copilot | Self::Opencode => "bash",
            Self::Cursor => "Shell",
        }
    }

    /// Whether a hook can have it put a question to its user.
    pub fn can_ask(self) -> bool {
        matches!(self, Self::Claude | Self::Copilot)
    }

    /// Begins a policy with a layer that describes its tools.
    pub fn tools(self) -> PolicyBuilder {
        self.add_tools(Policy::builder())
    }

    /// Adds that layer to others.
    pub fn add_tools(self, layers: PolicyBuilder) -> PolicyBuilder {
        let set = match self {
            Self::Claude => "claude-code",
            Self::Gemini => "gemini-cli",
            Self::Copilot => "copilot-cli",
            Self::Codex | Self::Cursor | Self::Opencode => self.name(),
        };
        // The other two have a tool of its own for PowerShell.
        let has_powershell = cfg!(windows) && !matches!(self, Self::Claude | Self::Copilot);
        let text = tools_layer(set, has_powershell.then(|| self.shell()));
        let name = format!("the tools of {self}");
        layers.text(&name, text).layer(name)
    }

    /// The folders in which it keeps this person's sessions, if `replay` can read those.
    pub fn log_folders(self) -> Result<Vec<PathBuf>> {
        let own = self.folder(None)?;
        let mut folders = match self {
            Self::Claude => vec![own.join("projects")],
            Self::Codex => vec![own.join("sessions"), own.join("archived_sessions")],
            Self::Gemini => {
                let projects = fs::read_dir(own.join("tmp")).into_iter().flatten().flatten();
                projects.map(|project| project.path().join("chats")).collect()
            }
            Self::Copilot | Self::Cursor | Self::Opencode => Vec::new(),
        };
        folders.retain(|folder| folder.is_dir());
        folders.sort();
        Ok(folders)
    }

    /// The folder of its settings: a project's, or else the user's.
    pub fn folder(self, project: Option<&Path>) -> Result<PathBuf> {
        match (project, self) {
            (Some(project), Self::Copilot) => Ok(project.join(".github")),
            (Some(project), _) => Ok(project.join(format!(".{}", self.name()))),
            (None, Self::Claude) => places::folder("CLAUDE_CONFIG_DIR", ".claude"),
            (None, Self::Codex) => places::folder("CODEX_HOME", ".codex"),
            (None, Self::Gemini) => Ok(places::folder("GEMINI_CLI_HOME", "")?.join(".gemini")),
            (None, Self::Copilot) => places::folder("COPILOT_HOME", ".copilot"),
            (None, Self::Cursor) => Ok(places::home()?.join(".cursor")),
            (None, Self::Opencode) => Ok(places::folder("XDG_CONFIG_HOME", ".config")?.join("opencode")),
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot CLI",
            Self::Cursor => "Cursor",
            Self::Opencode => "opencode",
        })
    }
}
