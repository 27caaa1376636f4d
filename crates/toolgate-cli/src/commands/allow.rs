mod insert;

use std::env;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use toolgate::Policy;

use crate::exit::Exit;
use crate::gate::{places, trust};
use crate::output::{Output, Safe};
use crate::{edit, policy};

const EXAMPLES: &str = "\
Examples:
  toolgate allow 'run(cargo test *)'
  toolgate allow --user 'fetch(docs.rs)'";

/// Add an allow rule to a policy, keeping its comments and layout
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A pattern: tool(...), run(...), read(...), write(...) or fetch(...)
    rule: String,
    /// The file to change. The default is the nearest toolgate.yaml, or else your own policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Change your own policy, which holds in every project
    #[arg(long, conflicts_with = "policy")]
    user: bool,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let file = match (args.policy, places::project_policy(&env::current_dir()?)) {
        (Some(file), _) => file,
        (None, Some(project)) if !args.user => project,
        (None, _) => places::user_policy()?,
    };
    let file = trust::name(&file)?;
    let existing = edit::read(&file)?;
    let was_empty = existing.as_deref().is_some_and(policy::is_blank);
    let before = existing.unwrap_or_default();
    let after = insert::allow(&before, &args.rule)
        .with_context(|| format!("the rule cannot be added to {}", file.display()))?;

    // Trust carries over only from the very texts that were pinned.
    let name = file.to_string_lossy();
    let mut builder = Policy::builder().layer(&file);
    let trusted = trust::load(&file).filter(|policy| policy.source().files.get(&*name) == Some(&before));
    if let Some(trusted) = &trusted {
        for (name, text) in &trusted.source().files {
            builder = builder.text(name, text);
        }
    }
    let changed = policy::load(builder.text(name, &after))?;
    if after != before {
        edit::write(&file, &after)?;
    }
    if trusted.is_some() {
        trust::pin(&file, &changed)?;
    }

    let is_ignored = trusted.is_none() && file.ends_with(places::PROJECT_POLICY);
    let report = json!({ "file": file, "added": after != before, "needs_trust": is_ignored });
    output.show(&report, |text| {
        if after == before {
            writeln!(text, "{} has this rule already.", Safe(file.display()))?;
        } else {
            edit::diff(text, &file, &before, &after)?;
        }
        if was_empty {
            writeln!(text, "The file was empty. If a save failed, restore its rules: hooks no longer block on it.")?;
        }
        if is_ignored {
            writeln!(text, "Hooks ignore this file's allow rules until you run `toolgate trust`.")?;
        }
        Ok(())
    })?;
    Ok(Exit::Fine)
}
