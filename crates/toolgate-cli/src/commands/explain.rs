use std::fmt::{self, Write};

use anyhow::{Context as _, Result};
use toolgate::protocol::json::{Object, Strict};
use toolgate::protocol::{Effect, Explanation, ShellTool, StageReport};
use toolgate::{Call, Context, Policy};

use crate::diagnostics;
use crate::exit::Exit;
use crate::output::{BOLD, Output, Safe, style};
use crate::policy;
use crate::policy_args::PolicyArgs;

const EXAMPLES: &str = r#"Examples:
  toolgate explain cautious 'cargo test 2>&1 | tail'
  toolgate explain policy.yaml --tool refund --args '{"amount": 250}'"#;

/// Show what a call does, what each stage says of it, and the rule that decides
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArgs,
    /// A command line for the policy's shell tool. It is judged, never run
    #[arg(required_unless_present = "tool", conflicts_with_all = ["tool", "args", "server"])]
    command: Option<String>,
    /// The tool, in place of a command line
    #[arg(long)]
    tool: Option<String>,
    /// The tool's arguments
    #[arg(long, value_name = "JSON", value_parser = object)]
    args: Option<Object>,
    /// The server that offers the tool
    #[arg(long)]
    server: Option<String>,
    /// The folder that the agent works in
    #[arg(long, value_name = "DIR", default_value = ".")]
    workspace: String,
    /// The working directory [default: the workspace]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Values for `$name` in conditions
    #[arg(long, value_name = "JSON", value_parser = object)]
    vars: Option<Object>,
    /// Values for `$facts.` in conditions
    #[arg(long, value_name = "JSON", value_parser = object)]
    facts: Option<Object>,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let (policy, call) = match args.command {
        Some(command) => shell_call(&args.policy, command)?,
        None => {
            let call = Call::new("explain", args.tool.unwrap_or_default(), args.args.unwrap_or_default());
            (args.policy.load()?, Call { server: args.server, ..call })
        }
    };
    let session = policy.session(Context {
        workspace: Some(args.workspace),
        cwd: args.cwd,
        vars: args.vars.unwrap_or_default(),
        ..Context::default()
    })?;
    let explanation = session.explain(Call { facts: args.facts.unwrap_or_default(), ..call })?;
    output.show(&explanation, |text| write(text, &explanation))?;
    Ok(Exit::Fine)
}

/// A policy that describes no shell, as no built-in does, is given one called `bash`.
fn shell_call(args: &PolicyArgs, command: String) -> Result<(Policy, Call)> {
    const BASH: &str = "tools: { bash: { runs: command } }";
    let mut policy = args.load()?;
    if policy.shell().is_none() {
        policy = policy::load(args.builder().layer("(explain)").text("(explain)", BASH))?;
    }
    let ShellTool { tool, server, argument } = policy.shell().cloned().context("no tool is a shell")?;
    let mut keys = argument.rsplit('.').map(String::from);
    let innermost = Object::from_iter(keys.next().map(|key| (key, command.into())));
    let args = keys.fold(innermost, |inner, key| Object::from_iter([(key, inner.into())]));
    Ok((policy, Call { server, ..Call::new("explain", tool, args) }))
}

fn write(text: &mut String, explanation: &Explanation) -> fmt::Result {
    let Explanation { effects, stages, decision, location } = explanation;
    writeln!(text, "{BOLD}Effects{BOLD:#}")?;
    for Effect { kind, target, risk, .. } in effects {
        writeln!(text, "  {kind:8} {risk:9} {}", Safe(target.as_deref().unwrap_or("(not known)")))?;
    }

    writeln!(text, "\n{BOLD}Stages{BOLD:#}")?;
    for StageReport { stage, decision, code, rule, location, .. } in stages {
        let Some(code) = code else {
            writeln!(text, "  {stage:12} -")?;
            continue;
        };
        let style = style(*decision);
        write!(text, "  {stage:12} {style}{decision:6}{style:#} {code}")?;
        if let Some(rule) = rule {
            write!(text, "  {}", Safe(rule))?;
        }
        if let Some(location) = location {
            write!(text, "  ({})", diagnostics::place(location))?;
        }
        writeln!(text)?;
    }

    let style = style(decision.decision);
    writeln!(text, "\n{style}{}{style:#}: {}", decision.decision, Safe(&decision.reason))?;
    for concern in &decision.also {
        writeln!(text, "  also: {}", Safe(&concern.reason))?;
    }
    if let Some(rule) = &decision.rule {
        let place = location.as_ref().map(|at| format!(" at {}", diagnostics::place(at)));
        writeln!(text, "  rule: {}{}", Safe(rule), place.unwrap_or_default())?;
    }
    if !decision.remember.is_empty() {
        writeln!(text, "  to allow it: {}", Safe(decision.remember.join(", ")))?;
    }
    Ok(())
}

fn object(text: &str) -> Result<Object, String> {
    match serde_json::from_str(text).map_err(|error| error.to_string())? {
        Strict(serde_json::Value::Object(object)) => Ok(object),
        Strict(_) => Err("expected a JSON object".into()),
    }
}
