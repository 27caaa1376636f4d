//! The hook as it stands in an agent's settings.

mod hook;
mod line;
mod outdated;
mod plugin;
pub mod program;
mod scope;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::de::IgnoredAny;

pub use self::hook::Hook;
pub use self::line::Options;
pub use self::outdated::notices as outdated;
pub use self::scope::Scope;
use super::agent::Agent;
use super::checkout;
use crate::edit;
use crate::text::BOM;

/// The hooks that an agent has when it starts in a folder. Settings that cannot be read are for it to complain about.
pub fn installed(agent: Agent, project: &Path) -> Result<Vec<Hook>> {
    let mut hooks: Vec<Hook> = Vec::new();
    for (scope, file) in files(agent, project)? {
        if !file.is_file() || hooks.iter().any(|hook| hook.file == file) {
            continue;
        }
        let Ok(Some(text)) = edit::read(&file) else { continue };
        hooks.extend(match agent {
            Agent::Opencode => {
                plugin::options(&text).map(|options| Hook { file, scope, options, handler: None, events: Vec::new() })
            }
            _ => settings::find(&text, agent, file, scope),
        });
    }
    Ok(hooks)
}

/// The files in which an agent that starts in a folder looks for hooks.
pub fn files(agent: Agent, folder: &Path) -> Result<Vec<(Scope, PathBuf)>> {
    let top = checkout::root(folder).unwrap_or(folder);
    let main = checkout::in_main_checkout(top);
    let mut files = Vec::new();
    for scope in Scope::ALL {
        let folders = match (agent, scope) {
            (_, Scope::User) | (Agent::Claude | Agent::Gemini, Scope::Project) => vec![folder],
            (Agent::Claude, Scope::Local) => vec![&main, top, folder],
            _ => folder.ancestors().take_while(|above| above.starts_with(top)).collect(),
        };
        for folder in folders {
            files.extend(scope.file(agent, folder)?.map(|file| (scope, file)));
        }
    }
    files.dedup();
    Ok(files)
}

/// For an agent that has no hook when it starts in this folder: the nearest above in which it has one.
pub fn gated_above(agent: Agent, folder: &Path) -> Result<Option<PathBuf>> {
    let top = checkout::root(folder).unwrap_or(folder);
    for above in folder.ancestors().take_while(|above| above.starts_with(top)) {
        if !installed(agent, above)?.is_empty() {
            return Ok((above != folder).then(|| above.to_owned()));
        }
    }
    Ok(None)
}

/// What to tell a person whose agent takes a project's hook only from the very folder in which it starts.
pub fn only_from(agent: Agent, folder: &Path) -> String {
    let (scope, place) = match agent {
        Agent::Claude => (Scope::Local, " at the top of the repository"),
        _ => (Scope::User, ""),
    };
    format!(
        "{agent} is gated if it starts in {}, and not if it starts in a folder beneath. For that, also run `{}`{place}.",
        folder.display(),
        scope.init_line(agent)
    )
}

/// What to tell a person whose agent refuses a file that has our hook in it, and so runs without.
pub fn refused(agent: Agent, file: &Path) -> Option<String> {
    if agent == Agent::Opencode || !file.is_file() {
        return None;
    }
    let saved = fs::read_to_string(file).ok().filter(|text| text.contains("toolgate"))?;
    let error = match agent {
        // These take no comment and no trailing comma, and Codex no byte order mark.
        Agent::Claude => serde_json::from_str::<IgnoredAny>(saved.trim_start_matches(BOM)).err()?.to_string(),
        Agent::Codex => serde_json::from_str::<IgnoredAny>(&saved).err()?.to_string(),
        _ => edit::json(saved.trim_start_matches(BOM)).err()?.to_string(),
    };
    Some(format!(
        "{} is not JSON as {agent} reads it, so the agent runs without its hook. Mend it, and take out any comment: {error}.",
        file.display()
    ))
}

/// A file's text with our hook in it, or with none. Where nothing is left, no file is needed.
pub fn set(before: Option<&str>, agent: Agent, scope: Scope, options: Option<&Options>) -> Result<Option<String>> {
    match agent {
        Agent::Opencode => plugin::set(before, options),
        _ => settings::set(before, agent, scope, options),
    }
}

/// What to tell a person whose agent runs the hook more than once for a call.
pub fn doubled(agent: Agent, hooks: &[Hook]) -> Option<String> {
    let command = |hook: &Hook| hook.handler.as_ref().and_then(|handler| handler.fields.get("command").cloned());
    // These run a line once, however many files have it.
    let merges_lines = matches!(agent, Agent::Claude | Agent::Gemini);
    let are_twins =
        |a: &Hook, b: &Hook| a.options.shares_session(&b.options) && !(merges_lines && command(a) == command(b));
    let mut pairs = hooks.iter().enumerate().flat_map(|(at, a)| hooks.iter().skip(at + 1).map(move |b| (a, b)));
    let (first, second) = pairs.find(|(a, b)| are_twins(a, b))?;
    // The team's hook is not for one person to take out.
    let own = if second.scope == Scope::Local { second } else { first };
    Some(format!(
        "{agent} is hooked twice, in {} and {}, so the stricter answer stands. To keep one, run `{} --undo`.",
        first.file.display(),
        second.file.display(),
        own.scope.init_line(agent)
    ))
}

/// What to tell a person whose policy has a hook wait, when the agent gives it no time to.
pub fn cannot_wait(agent: Agent, hook: Option<&Hook>) -> String {
    let line = hook.map_or(Scope::Project, |hook| hook.scope).init_line(agent);
    format!("`hooks.wait` has no effect, since the hook lacks `--max-wait`. Run `{line}`.")
}
