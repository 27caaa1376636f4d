//! The Rust host's side of the parity suite for `wrap`.
//!
//! It takes a policy file, a workspace and a log file. Each line of input is a shell command and the approver's
//! answer to it, as a JSON pair. The tool runs nothing: it returns its arguments, and what it returns is printed.

use std::future::ready;
use std::io::stdin;

use anyhow::{Context as _, Result};
use serde_json::json;
use toolgate::{CallError, Context, Pending, Policy, Resolve};

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [policy, workspace, log] = <[String; 3]>::try_from(args).ok().context("usage: POLICY WORKSPACE LOG")?;
    let session = Policy::from_file(policy)?.open()?;
    session.log_to(log)?;
    session.start(Context { id: Some("parity".into()), workspace: Some(workspace), ..Context::default() })?;

    for line in stdin().lines() {
        let (command, answer): (String, Resolve) = serde_json::from_str(&line?)?;
        let session = session.clone().with_approver(move |_: Pending| ready(answer.clone()));
        match session.wrap("bash", Ok::<_, String>)(json!({ "command": command })) {
            Ok(ran) => println!("{ran}"),
            Err(CallError::Denied(decision)) => println!("{}", json!(decision.code)),
            Err(CallError::Failed(error)) => anyhow::bail!(error),
        }
    }
    Ok(())
}
