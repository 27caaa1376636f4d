use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;
use toolgate::Policy;

use crate::exit::Exit;
use crate::gate::{Agent, Host, Setup, places, settings, trust};
use crate::output::{Output, Safe};
use crate::{edit, policy};

const EXAMPLES: &str = "\
Examples:
  toolgate init
  toolgate init --hook claude --dry-run
  toolgate init --user --hook claude --hook codex
  toolgate init --hook claude --undo";

const STARTER: &str = include_str!("init/starter.yaml");

/// Write a starter policy, and add the hook to an agent's settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The agent to gate. Repeat it for several
    #[arg(long, value_name = "AGENT")]
    hook: Vec<Agent>,
    /// For all your projects, not just this one
    #[arg(long)]
    user: bool,
    /// Let the hook decide by risk as well, in place of the agent's own prompt
    #[arg(long, requires = "hook")]
    only_gate: bool,
    /// Take the hook out again. The policy stays
    #[arg(long, requires = "hook", conflicts_with = "only_gate")]
    undo: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

/// A file's text before and after. Where there is none, there is no file.
#[derive(Serialize)]
struct Change {
    file: PathBuf,
    before: Option<String>,
    after: Option<String>,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let here = places::real(&env::current_dir()?)?;
    let project = if args.user { None } else { Some(here.as_path()) };
    let policy_file = match project {
        Some(_) => places::project_policy(&here).unwrap_or(here.join(places::PROJECT_POLICY)),
        None => places::user_policy()?,
    };
    let is_new = !args.undo && !places::is_there(&policy_file);

    // Every change is worked out before any is made, so that a fault leaves all files as they were.
    let mut changes = Vec::new();
    if is_new {
        changes.push(Change { file: policy_file.clone(), before: None, after: Some(STARTER.into()) });
    } else if !args.undo {
        policy::load_unless_empty(Policy::builder().layer(&policy_file))?;
    }
    for &agent in &args.hook {
        let file = agent.hook_settings(project)?;
        let before = edit::read(&file)?;
        let command = if args.undo { None } else { Some(command(agent, &args)?) };
        let after = settings::set(before.as_deref(), agent, command.as_deref())
            .with_context(|| format!("{} is left as it is", file.display()))?;
        changes.push(Change { file, before, after });
    }
    changes.retain(|change| change.before != change.after);

    let mut notices = Vec::new();
    if !args.dry_run {
        changes.iter().try_for_each(Change::make)?;
        if is_new && !args.user {
            let starter = Policy::builder().layer(&policy_file).text(policy_file.to_string_lossy(), STARTER);
            trust::pin(&policy_file, &policy::load(starter)?)?;
        }
        if !args.undo {
            for &agent in &args.hook {
                notices.extend(advice(agent, &here)?);
            }
        }
    }
    let report = json!({ "changes": changes, "written": !args.dry_run, "notices": notices });
    output.show(&report, |text| {
        for Change { file, before, after } in &changes {
            edit::diff(text, file, before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default())?;
            writeln!(text)?;
        }
        if changes.is_empty() {
            writeln!(text, "Nothing to change.")?;
        } else if args.dry_run {
            writeln!(text, "Nothing was written.")?;
        } else if args.undo {
            writeln!(text, "The hook is out.")?;
        } else {
            writeln!(text, "Done. Try the policy with `toolgate test {}`.", Safe(policy_file.display()))?;
        }
        notices.iter().try_for_each(|notice| writeln!(text, "{}", Safe(notice)))
    })?;
    Ok(Exit::Fine)
}

impl Change {
    fn make(&self) -> Result<()> {
        match &self.after {
            Some(text) => edit::write(&self.file, text),
            None if self.file.is_symlink() => edit::write(&self.file, "{}\n"),
            None => Ok(fs::remove_file(&self.file)?),
        }
    }
}

/// A project's settings are shared, so they name this program by its bare name if that finds it.
fn command(agent: Agent, args: &Args) -> Result<String> {
    let this = places::real(&env::current_exe()?)?;
    let name = format!("toolgate{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).map(|folder| folder.join(&name)).find(|file| file.is_file());
    let program = match on_path {
        Some(found) if !args.user && places::real(&found)? == this => "toolgate".into(),
        _ => this.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
    };
    let option = if args.only_gate { " --only-gate" } else { "" };
    Ok(format!("{} hook {}{option}", shlex::try_quote(&program)?, agent.name()))
}

fn advice(agent: Agent, folder: &Path) -> Result<Vec<String>> {
    let setup = Setup::discover(Host::Agent(agent), folder)?;
    let next = match agent {
        Agent::Claude => "Start a new session of Claude Code for the hook to count.",
        Agent::Codex => "Codex skips a new hook until you trust it: start Codex and open /hooks.",
        Agent::Gemini => "Start a new session of Gemini CLI, in a folder that it trusts, for the hook to count.",
    };
    let mut notices = setup.notices(&setup.policy()?)?;
    notices.push(next.into());
    Ok(notices)
}
