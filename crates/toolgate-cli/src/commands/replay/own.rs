//! What `replay` takes when it is told nothing: this person's own logs, and the policy that holds here.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use toolgate::Policy;

use crate::gate::layers::PolicyFile;
use crate::gate::{Agent, Here};
use crate::policy_args::PolicyArgs;
use crate::{policy, text};

/// The starter's base.
const WHERE_THERE_IS_NONE: &str = "developer";

/// A policy that was not named on the command line.
pub struct FoundPolicy {
    pub policy: Policy,
    /// Its files. There are none if no policy holds here.
    pub files: Vec<String>,
    /// What keeps those from counting in full.
    pub notices: Vec<String>,
}

pub fn policy(args: &PolicyArgs) -> Result<FoundPolicy> {
    let setup = Here::find(&env::current_dir()?, None)?.setup;
    if !setup.has_policy() {
        let policy = policy::load(args.builder().layer(WHERE_THERE_IS_NONE))?;
        return Ok(FoundPolicy { policy, files: Vec::new(), notices: Vec::new() });
    }
    let layers = setup.load_over(args.builder())?;
    let notices = layers.files.iter().filter_map(PolicyFile::distrust).collect();
    let names = layers.policy.source().layers.iter().map(|layer| layer.name.clone());
    Ok(FoundPolicy { files: names.collect(), policy: layers.policy, notices })
}

pub fn logs() -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for agent in Agent::ALL {
        folders.extend(agent.log_folders()?);
    }
    let [claude, codex, gemini] = [Agent::Claude, Agent::Codex, Agent::Gemini].map(|agent| agent.folder(None));
    ensure!(
        !folders.is_empty(),
        "no session of Claude Code, Codex or Gemini CLI was found under {}, {} or {}; name a file or folder of logs",
        claude?.display(),
        codex?.display(),
        gemini?.display(),
    );
    Ok(folders)
}

/// Whether the word in the policy's place is plainly the first trace.
pub fn is_trace(word: &Path) -> bool {
    let name = word.to_string_lossy();
    let is_folder = word.is_dir() && !Policy::from_text(&name).is_ok_and(|policy| policy.profile().built_in);
    is_folder
        || name == "-"
        || name.ends_with(".jsonl")
        || name.ends_with(".gz")
        || (name.ends_with(".json") && holds_messages(word))
}

/// A policy may be JSON too, but is never a list, and has no such key.
fn holds_messages(file: &Path) -> bool {
    let json = text::read_file(file).ok().and_then(|text| text.parse::<Value>().ok());
    json.is_some_and(|json| json.is_array() || json.get("messages").is_some())
}
