use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, anyhow};
use serde_json::json;
use toolgate::Registry;
use toolgate::protocol::{Request, spelling};

use crate::exit::Exit;
use crate::output::{BOLD, Output};

const EXAMPLES: &str = "\
Examples:
  toolgate profiles
  toolgate profiles cautious";

/// List the built-in profiles and the shipped sets, or print one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The profile or set to print
    name: Option<String>,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let mut texts: BTreeMap<String, String> = toolgate::request(&Request::Shipped {})?;
    if let Some(name) = args.name {
        let names: Vec<_> = texts.keys().map(String::as_str).collect();
        let unknown = || anyhow!("Nothing is called `{name}`. {}", spelling::hint(&name, &names));
        let source = texts.get(&name).ok_or_else(unknown)?;
        output.show(&json!({ "name": name, "text": source }), |text| text.write_str(source))?;
        return Ok(Exit::Fine);
    }

    let profiles = Registry::new()?.list()?;
    output.show(&profiles, |text| {
        for profile in &profiles {
            let name = profile.name.as_deref().unwrap_or_default();
            let about = profile.description.as_deref().unwrap_or_default();
            writeln!(text, "{BOLD}{name:10}{BOLD:#} {about}")?;
            texts.remove(name);
        }
        writeln!(text, "\nSets for `use`: {}", Vec::from_iter(texts.into_keys()).join(", "))
    })?;
    Ok(Exit::Fine)
}
