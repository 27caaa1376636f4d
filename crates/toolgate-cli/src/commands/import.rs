mod command;
mod convert;
mod draft;
mod escape;
mod path;
mod rule;
mod source;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use self::draft::{Draft, Fate};
use self::rule::List;
use self::source::{Permissions, Rank, Source};
use crate::edit;
use crate::exit::Exit;
use crate::gate::places;
use crate::output::{self, BOLD, Output, Safe};

const EXAMPLES: &str = "\
Examples:
  toolgate import claude .claude/settings.json --output toolgate.yaml
  toolgate import claude ~/.claude/settings.json .claude/settings*.json

The policy goes to standard output, and what changed on the way to standard error.
The exit code is 1 if a deny or ask rule that had an effect could not be carried over.";

/// What holds for every rule of a kind, and so is said once.
const DIFFERENCES: &str = "\
In general: ask and deny rules now also see through wrappers, paths to a program and the order of
flags. Rules about paths and hosts, allow rules too, hold for shell commands as well as for tools.
The commands that count as read-only, and the variables that count as harmless, are toolgate's own.
";

/// Turn an agent's permission rules into a policy
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Whose rules they are
    from: From,
    /// Its settings files
    #[arg(required = true)]
    settings: Vec<PathBuf>,
    /// Write the policy to this new file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, clap::ValueEnum)]
enum From {
    /// Claude Code
    Claude,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let From::Claude = args.from;
    let read = |file: &PathBuf| Source::read(file).with_context(|| file.display().to_string());
    let mut sources: Vec<Source> = args.settings.iter().map(read).collect::<Result<_>>()?;
    sources.sort_by_key(|source| source.rank);
    let draft = draft_of(&sources);
    let policy = draft.text()?;
    toolgate::Policy::from_text(&policy)?;
    if let Some(file) = &args.output {
        ensure!(!places::is_there(file), "{} exists already, and is left as it is", file.display());
        edit::write(file, &policy)?;
    }

    let shown = if args.output.is_some() { "" } else { &policy };
    output.show(&json!({ "policy": policy, "notes": draft.notes }), |text| text.write_str(shown))?;
    if !output.json {
        let mut text = String::new();
        for note in &draft.notes {
            let rule = Safe(&note.rule);
            let file = Safe(note.file.display());
            let why = Safe(&note.why);
            writeln!(text, "{BOLD}{}{BOLD:#} {rule} ({file})\n  {why}", note.fate)?;
        }
        output::print(anstream::stderr(), &(text + DIFFERENCES))?;
    }
    Ok(if draft.has_lost_a_guard { Exit::Finding } else { Exit::Fine })
}

fn draft_of(sources: &[Source]) -> Draft {
    let mut draft = Draft::default();
    let is_exclusive =
        |source: &Source| source.rank == Rank::Managed && source.settings.allow_managed_permission_rules_only;
    let managed_only = sources.iter().any(is_exclusive);
    for source in sources {
        let Permissions { allow, ask, deny, additional_directories, other, .. } = &source.settings.permissions;
        for (list, rules) in [(List::Allow, allow), (List::Ask, ask), (List::Deny, deny)] {
            if managed_only && source.rank != Rank::Managed {
                for rule in rules {
                    let why = "Managed settings discard the rules of other files.";
                    draft.note(Fate::Inert, source, format!("{list} {rule}"), why);
                }
            } else {
                draft.add(list, rules, source);
            }
        }
        draft.workspaces.extend(additional_directories.iter().cloned());
        for key in other.keys() {
            draft.note(Fate::Dropped, source, key.clone(), "A policy has no such setting.");
        }
    }
    for source in sources.iter().rev() {
        if let Some(mode) = &source.settings.permissions.default_mode {
            draft.set_mode(mode, source);
            break;
        }
    }
    draft
}
