use std::env;
use std::fmt::{self, Write};

use anyhow::{Context, Result, ensure};
use toolgate::Error;
use toolgate::protocol::text::is_hidden;
use toolgate::protocol::{Suggestion, Suggestions, TraceOptions, TraceReport, TraceTask};

use crate::exit::Exit;
use crate::gate::{self, Agent, Host, Setup, store};
use crate::output::Output;
use crate::policy;
use crate::policy_args::{self, PolicyArgs};
use crate::server::labels::LabelArgs;
use crate::server::place::{Place, StoreArgs};
use crate::table::{counted, number, share};
use crate::traces::{TraceArgs, overview};

const EXAMPLES: &str = "\
Examples:
  toolgate suggest                     from what the hooks have logged in this project
  toolgate suggest policy.yaml ~/.claude/projects
  toolgate suggest policy.yaml audit.jsonl --limit 5
  toolgate suggest policy.yaml --store gate.db --label plan=free

The output is YAML. Read each rule before you paste it: often asked is not the same as safe.";

/// Suggest the allow rules that would have removed the most prompts from recorded runs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args(|argument| argument.required(false)))]
#[command(mut_args(policy_args::optional("those of the hook here")))]
#[command(mut_arg("store", |arg| arg.conflicts_with("traces")), mut_arg("label", |arg| arg.conflicts_with("traces")))]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    input: TraceArgs,
    /// The most suggestions to make [default: 20]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    labels: LabelArgs,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let options = TraceOptions { task: Some(TraceTask::Suggest), limit: args.limit, ..TraceOptions::default() };
    let report = if !args.input.traces.is_empty() {
        args.input.read(&args.policy.load()?, options)?.finish(output)?
    } else if args.labels.is_empty() && args.store.place()?.is_none() {
        read_own_store(&args, options, output)?
    } else {
        read_named_store(&args.store.required_by("--label")?, &args, options, output)?
    };
    let suggestions = report.suggestions.as_ref().context("The module made no suggestions.")?;
    output.show(&report, |text| {
        writeln!(text, "# {}", overview(&report))?;
        yaml(text, suggestions)
    })?;
    Ok(Exit::Fine)
}

fn read_named_store(place: &Place, args: &Args, options: TraceOptions, output: Output) -> Result<TraceReport> {
    ensure!(args.policy.policy.is_some(), "name the policy to suggest rules for, from the logs in {place}");
    let policy = args.policy.load()?;
    let reader = args.input.read(&policy, options)?;
    place.read(|store| {
        for id in args.labels.choose(&*store, store.sessions().map_err(Error::Store)?)? {
            for line in store.log(&id).map_err(Error::Store)? {
                reader.feed_line(&id, line)?;
            }
        }
        Ok(())
    })?;
    reader.finish(output)
}

/// Reads what the hooks have logged in this project and its worktrees.
fn read_own_store(args: &Args, options: TraceOptions, output: Output) -> Result<TraceReport> {
    let here = Setup::discover(Host::Mcp, &env::current_dir()?)?;
    let store = gate::store()?;
    let ids = store.sessions().map_err(Error::Store)?;
    let mut sessions = store::sessions_in(&*store, &ids, &here.project_folder())?;
    sessions.retain(|(_, setup)| setup.host != Host::Mcp && !setup.is_for_mending);
    ensure!(
        !sessions.is_empty(),
        "no hook has run in {} yet; `toolgate replay` suggests rules from your agents' own logs",
        here.workspace.display()
    );

    let has_run = |agent: &Agent| sessions.iter().any(|(_, setup)| setup.host == Host::Agent(*agent));
    let tools =
        Agent::ALL.into_iter().filter(has_run).fold(args.policy.builder(), |layers, agent| agent.add_tools(layers));
    let policy = if args.policy.policy.is_some() { policy::load(tools)? } else { here.load_over(tools)?.policy };
    let reader = args.input.read(&policy, options)?;
    for (id, _) in &sessions {
        for line in store.log(id).map_err(Error::Store)? {
            reader.feed_line(id, line)?;
        }
    }
    reader.finish(output)
}

fn yaml(text: &mut String, Suggestions { prompts, without_rule, allow }: &Suggestions) -> fmt::Result {
    let removed = allow.iter().map(|suggestion| suggestion.prompts).sum();
    writeln!(text, "# Prompts that these rules remove: {}.", share(removed, *prompts))?;
    if *without_rule > 0 {
        writeln!(text, "# Prompts with no rule that is safe to suggest: {}.", number(*without_rule))?;
    }
    writeln!(text, "allow:{}", if allow.is_empty() { " []" } else { "" })?;
    let widths = allow.iter().flat_map(|suggestion| &suggestion.rules).map(|rule| quoted(rule).chars().count());
    let width = widths.filter(|&width| width <= 60).max().unwrap_or(0);
    for Suggestion { rules, prompts } in allow {
        for (index, rule) in rules.iter().enumerate() {
            let note = match (index, rules.len()) {
                (0, 1) => counted(*prompts, "prompt"),
                (0, all) => format!("{}, by these {all} together", counted(*prompts, "prompt")),
                _ => "with the above".into(),
            };
            writeln!(text, "  - {:width$}  # {note}", quoted(rule))?;
        }
    }
    Ok(())
}

/// A YAML string in which nothing is hidden from the reader or acts on a terminal.
fn quoted(rule: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_hidden(c) || matches!(c, '\u{fffe}' | '\u{ffff}') => {
            format!("\\U{:08x}", u32::from(c))
        }
        _ => c.into(),
    };
    format!("\"{}\"", rule.chars().map(escape).collect::<String>())
}
