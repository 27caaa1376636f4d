use std::env;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use toolgate::Policy;

use crate::exit::Exit;
use crate::gate::{places, trust};
use crate::output::{Output, Safe};
use crate::policy;

const EXAMPLES: &str = "\
Examples:
  toolgate trust
  toolgate trust --revoke ~/src/billing/toolgate.yaml";

/// Let a project's policy loosen as well as tighten, until its text changes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The policy, or its folder. The default is the nearest toolgate.yaml
    file: Option<PathBuf>,
    /// Stop trusting it
    #[arg(long)]
    revoke: bool,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let file = match args.file {
        Some(folder) if folder.is_dir() => folder.join(places::PROJECT_POLICY),
        Some(file) => file,
        None => places::project_policy(&env::current_dir()?)
            .context("there is no toolgate.yaml here or above; `toolgate init` writes one")?,
    };
    let file = trust::name(&file)?;
    if args.revoke {
        let change = if trust::unpin(&file)? { "is no longer" } else { "was not" };
        output.show(&json!({ "trusted": {} }), |text| writeln!(text, "{} {change} trusted.", Safe(file.display())))?;
        return Ok(Exit::Fine);
    }
    let pin = trust::pin(&file, &policy::load(Policy::builder().layer(&file))?)?;
    output.show(&json!({ "trusted": pin }), |text| {
        for (name, digest) in &pin {
            writeln!(text, "Trusted {} (sha256 {digest:.12})", Safe(name))?;
        }
        Ok(())
    })?;
    Ok(Exit::Fine)
}
