mod here;

use std::fmt::{self, Write};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;
use toolgate::protocol::json::{Object, Strict};
use toolgate::protocol::{Consequence, Effect, Explanation, FullExplanation, ShellTool, StageReport};
use toolgate::{Call, Code, Context, Policy, Verdict};

use self::here::Answer;
use crate::diagnostics;
use crate::exit::Exit;
use crate::gate::Here;
use crate::output::{BOLD, Output, Safe, style};
use crate::policy;
use crate::policy_args::{self, PolicyArgs};

const EXAMPLES: &str = r#"Examples:
  toolgate explain 'git push --force'      as the hook would judge it here; mind the quotes
  toolgate explain cautious 'cargo test 2>&1 | tail'
  toolgate explain policy.yaml --tool refund --args '{"amount": 250}'"#;

/// Show what a call does, what each stage says of it, and the rule that decides
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args(policy_args::optional("those of the hook here")))]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArgs,
    /// A command line for the policy's shell tool. It is judged, never run
    #[arg(conflicts_with_all = ["tool", "args", "server"])]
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

/// An explanation by the hook that holds here.
#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    explanation: &'a FullExplanation,
    decided_by: &'a [String],
    notes: &'a [String],
}

pub fn run(mut args: Args, output: Output) -> Result<Exit> {
    if args.command.is_none() && args.tool.is_none() {
        args.command = Some(lone_command(args.policy.policy.take().as_deref())?);
    }
    let tool_call = Call {
        server: args.server,
        ..Call::new("explain", args.tool.unwrap_or_default(), args.args.unwrap_or_default())
    };
    let facts = args.facts.unwrap_or_default();
    let context = Context { cwd: args.cwd, vars: args.vars.unwrap_or_default(), ..Context::default() };

    if args.policy.policy.is_none() {
        ensure!(
            args.policy.layer.is_empty() && args.policy.untrusted_layer.is_empty(),
            "a layer goes on a policy, so name one"
        );
        let hook = Here::find(Path::new(&args.workspace), args.policy.hook)?;
        let shell_call = |line: String| {
            Call::new("explain", hook.agent.shell(), Object::from_iter([("command".into(), line.into())]))
        };
        let answer = here::explain(&hook, Call { facts, ..args.command.map_or(tool_call, shell_call) }, context)?;
        let report = Report { explanation: &answer.explanation, decided_by: &answer.files, notes: &answer.notes };
        output.show(&report, |text| write_for_hook(text, &answer))?;
        return Ok(Exit::Fine);
    }

    let (policy, call) = match args.command {
        Some(command) => shell_call(&args.policy, command)?,
        None => (args.policy.load()?, tool_call),
    };
    let session = policy.session(Context { workspace: Some(args.workspace), ..context })?;
    let explanation = session.explain_in_full(Call { facts, ..call })?;
    output.show(&explanation, |text| write(text, &explanation))?;
    Ok(Exit::Fine)
}

/// A single word is the command, unless it is plainly a policy whose command has been forgotten.
fn lone_command(word: Option<&Path>) -> Result<String> {
    let word = word.context("give a command line to explain, or --tool")?.to_string_lossy();
    let is_file_name = [".yaml", ".yml"].iter().any(|ending| word.ends_with(ending)) && !word.contains(' ');
    let is_built_in = Policy::from_text(&word).is_ok_and(|policy| policy.profile().built_in);
    ensure!(!is_file_name && !is_built_in, "`{word}` is a policy; give a command line after it, or --tool");
    Ok(word.into())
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

fn write(text: &mut String, full: &FullExplanation) -> fmt::Result {
    let Explanation { effects, stages, decision, location } = &full.explanation;
    writeln!(text, "{BOLD}Effects{BOLD:#}")?;
    for Effect { kind, target, risk, .. } in effects {
        writeln!(text, "  {kind:8} {risk:9} {}", Safe(target.as_deref().unwrap_or("(not known)")))?;
    }

    if !full.consequences.is_empty() {
        writeln!(text, "\n{BOLD}Consequences{BOLD:#}")?;
    }
    for Consequence { kind, target, .. } in &full.consequences {
        writeln!(text, "  {kind:8} {}", Safe(target.as_deref().unwrap_or("(not known)")))?;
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
    if (decision.decision, decision.code) == (Verdict::Allow, Code::RiskThreshold) {
        writeln!(
            text,
            "\n{BOLD}left{BOLD:#}: Only its risk speaks against the call, so the agent's own rules and prompt decide."
        )?;
    } else {
        writeln!(text, "\n{style}{}{style:#}: {}", decision.decision, Safe(&decision.reason))?;
    }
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

fn write_for_hook(text: &mut String, Answer { explanation, files, notes }: &Answer) -> fmt::Result {
    write(text, explanation)?;
    match files.as_slice() {
        [] => writeln!(text, "  decided by: toolgate itself, with no rule of a file")?,
        files => writeln!(text, "  decided by: {}", Safe(files.join(", ")))?,
    }
    writeln!(text)?;
    notes.iter().try_for_each(|note| writeln!(text, "{}", Safe(note)))
}

fn object(text: &str) -> Result<Object, String> {
    match serde_json::from_str(text).map_err(|error| error.to_string())? {
        Strict(serde_json::Value::Object(object)) => Ok(object),
        Strict(_) => Err("expected a JSON object".into()),
    }
}
