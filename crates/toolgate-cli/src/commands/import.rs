mod draft;
mod rule;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::protocol::json::Object;

use self::draft::{Draft, Fate, List};
use crate::gate::{Agent, places};
use crate::output::{self, BOLD, Output, Safe};
use crate::{Exit, edit};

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

/// The kinds of settings file, from the one whose single values count least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    User,
    Project,
    Local,
    Other,
    Managed,
}

struct Source {
    file: PathBuf,
    rank: Rank,
    /// What a path that begins with one `/` starts from.
    anchor: String,
    settings: Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    permissions: Permissions,
    allow_managed_permission_rules_only: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Permissions {
    allow: Vec<Value>,
    ask: Vec<Value>,
    deny: Vec<Value>,
    default_mode: Option<String>,
    additional_directories: Vec<String>,
    #[serde(flatten)]
    other: Object,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let From::Claude = args.from;
    let read = |file: &PathBuf| Source::read(file).with_context(|| file.display().to_string());
    let mut sources: Vec<Source> = args.settings.iter().map(read).collect::<Result<_>>()?;
    sources.sort_by_key(|source| source.rank);
    let draft = convert(&sources);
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
            let (rule, file, why) = (Safe(&note.rule), Safe(note.file.display()), Safe(&note.why));
            writeln!(text, "{BOLD}{}{BOLD:#} {rule} ({file})\n  {why}", note.fate)?;
        }
        output::print(anstream::stderr(), &(text + DIFFERENCES))?;
    }
    Ok(if draft.has_lost_a_guard { Exit::Finding } else { Exit::Fine })
}

fn convert(sources: &[Source]) -> Draft {
    let mut draft = Draft::default();
    let is_exclusive = |it: &Source| it.rank == Rank::Managed && it.settings.allow_managed_permission_rules_only;
    let managed_only = sources.iter().any(is_exclusive);
    for source in sources {
        let Permissions { allow, ask, deny, additional_directories, other, .. } = &source.settings.permissions;
        for (list, rules) in [(List::Allow, allow), (List::Ask, ask), (List::Deny, deny)] {
            match managed_only && source.rank != Rank::Managed {
                false => draft.add(list, rules, source),
                true => rules.iter().for_each(|rule| {
                    let why = "Managed settings discard the rules of other files.";
                    draft.note(Fate::Inert, source, format!("{list} {rule}"), why);
                }),
            }
        }
        draft.workspaces.extend(additional_directories.iter().cloned());
        for key in other.keys() {
            draft.note(Fate::Dropped, source, key.clone(), "A policy has no such setting.");
        }
    }
    let mut modes =
        sources.iter().rev().filter_map(|it| it.settings.permissions.default_mode.as_deref().map(|mode| (mode, it)));
    if let Some((mode, source)) = modes.next() {
        draft.set_mode(mode, source);
    }
    draft
}

impl Source {
    fn read(file: &Path) -> Result<Self> {
        let text = edit::read(file)?.context("there is no such file")?;
        let value = edit::json(&text)?.to_serde_value().unwrap_or_else(|| json!({}));
        ensure!(value.is_object(), "it is not a JSON object");
        let path = std::path::absolute(file)?;
        let folder = path.parent().unwrap_or(&path);
        let rank = if path.ends_with("managed-settings.json") || folder.ends_with("managed-settings.d") {
            Rank::Managed
        } else if places::real(folder)? == places::real(&Agent::Claude.folder(None)?)? {
            Rank::User
        } else if path.ends_with(".claude/settings.local.json") {
            Rank::Local
        } else if path.ends_with(".claude/settings.json") {
            Rank::Project
        } else {
            Rank::Other
        };
        let anchor = match rank {
            Rank::Project | Rank::Local => ".".into(),
            _ => rule::literal(&folder.to_string_lossy(), "*?[{}"),
        };
        Ok(Self { file: file.into(), rank, anchor, settings: serde_json::from_value(value)? })
    }
}
