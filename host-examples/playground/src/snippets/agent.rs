//! Gates a tool with policy.yaml.

use toolgate::{Context, Policy, TerminalApprover};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let policy = Policy::from_file("policy.yaml")?;
    let context = Context { workspace: Some(".".into()), ..Context::default() };
    let session = policy.session(context)?.with_approver(TerminalApprover::new());

    // Wrap each of your tools. A denied call gives CallError::Denied.
    let bash = session.wrap("bash", |args| std::io::Result::Ok(format!("would run {args}")));
    println!("{}", bash(serde_json::json!({ "command": "ls" }))?);
    Ok(())
}
