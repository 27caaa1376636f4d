mod insert;

use std::env;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use toolgate::Policy;

use crate::gate::{self, places, trust};
use crate::output::{Output, Safe};
use crate::{Exit, edit, policy};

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
    let project = places::project_policy(&env::current_dir()?).filter(|_| !args.user);
    let file = trust::name(&args.policy.or(project).map_or_else(places::user_policy, Ok)?)?;
    let existing = edit::read(&file)?;
    let was_empty = existing.as_deref().is_some_and(gate::is_blank);
    let before = existing.unwrap_or_default();
    let after = insert::allow(&before, &args.rule)
        .with_context(|| format!("the rule cannot be added to {}", file.display()))?;

    // Trust carries over only from the very texts that were pinned.
    let (name, mut builder) = (file.to_string_lossy(), Policy::builder().layer(&file));
    let trusted = trust::load(&file).filter(|it| it.source().files.get(&*name) == Some(&before));
    for (name, text) in trusted.iter().flat_map(|policy| &policy.source().files) {
        builder = builder.text(name, text);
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
        match after == before {
            true => writeln!(text, "{} has this rule already.", Safe(file.display()))?,
            false => edit::diff(text, &file, &before, &after)?,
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
