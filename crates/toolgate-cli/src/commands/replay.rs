mod overview;
mod own;
mod stored;
mod summary;
mod verification;

use std::fmt::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use toolgate::Policy;
use toolgate::protocol::{FullReport, TraceExtras, TraceOptions};

use self::own::FoundPolicy;
use self::stored::StoredLogs;
use crate::exit::Exit;
use crate::output::{DOUBTFUL, Output, Safe};
use crate::policy;
use crate::policy_args::{self, PolicyArgs};
use crate::server::place::{Place, StoreArgs};
use crate::traces::{self, TraceArgs};

const EXAMPLES: &str = "\
Examples:
  toolgate replay                      your Claude Code, Codex and Gemini CLI sessions, under the policy here
  toolgate replay --since 7d --here    only last week's, and only in this project
  toolgate replay --list               each call that would have been held, and why
  toolgate replay cautious             the same logs, under another policy
  toolgate replay policy.yaml runs/*.jsonl.gz
  toolgate replay policy.yaml audit.jsonl --against stricter.yaml
  toolgate replay policy.yaml audit.jsonl --verify --store gate.db
  toolgate replay --verify --store gate.db

Nothing in a trace is run, changed or sent anywhere. Each ask is taken as approved once, since the recorded call did run.
The exit code is 1 if --verify finds a fault, --strict something unread or unconfirmed, or --against a change.";

const STORE_HELP: &str = "An SQLite file or PostgreSQL URL: the heads and policies for --verify and, with no TRACE, \
    the logs. With --verify, --session or a POLICY, and no TRACE, TOOLGATE_STORE can name it";

/// As many stopped runs as fit on a screen. JSON has more.
const SHOWN_STOPS: u32 = 20;

/// Show what a policy decides on recorded runs, or verify an audit log
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("store", |arg| arg.help(STORE_HELP)), mut_args(|arg| arg.required(false)))]
#[command(mut_args(policy_args::optional(
    "the one that holds here, or else developer; with --verify, the store's own"
)))]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    input: TraceArgs,
    /// List the decisions that this other policy would change
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// List each call that would have been asked about, denied or stopped, in place of the report
    #[arg(long, conflicts_with_all = ["against", "verify"])]
    list: bool,
    /// Check an audit log's hashes and, where this build and policy can, its answers
    #[arg(long, conflicts_with_all = ["since", "here"])]
    verify: bool,
    /// Fail unless every line could be read and, with --verify, was judged again with the same answer
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    store: StoreArgs,
    /// Take only this session from the store
    #[arg(long, value_name = "ID")]
    session: Vec<String>,
    /// The hash that a session's log has to end on
    #[arg(long, value_name = "ID=HASH", requires = "verify", value_parser = head)]
    head: Vec<(String, String)>,
    /// The label to group runs by [default: source]
    #[arg(long, value_name = "LABEL")]
    by: Option<String>,
    /// The most stopped runs, changes and faults to list [default: 1000, and 20 stopped runs in text]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

fn head(text: &str) -> Result<(String, String), &'static str> {
    let is_hash = |hash: &str| hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    match text.rsplit_once('=') {
        Some((id, hash)) if is_hash(hash) => Ok((id.into(), hash.into())),
        _ => Err("expected a session's id, `=` and 64 hexadecimal digits"),
    }
}

pub fn run(mut args: Args, output: Output) -> Result<Exit> {
    if let Some(first) = args.policy.policy.take_if(|word| own::is_trace(word)) {
        args.input.traces.insert(0, first);
    }
    let place = place_of(&args)?;
    if place.is_none() && args.input.traces.is_empty() {
        args.input.traces = own::logs()?;
    }
    let found = match (&args.policy.policy, &place) {
        (None, None) if !args.verify => Some(own::policy(&args.policy)?),
        _ => None,
    };
    let policy = match &found {
        Some(found) => found.policy.clone(),
        None => policy_of(&args)?,
    };
    let against = match &args.against {
        Some(other) => Some(policy::load(Policy::builder().layer(other))?.source().clone()),
        None => None,
    };
    let stored = match &place {
        Some(place) => Some(StoredLogs::open(place, &args.session)?),
        None => None,
    };
    let options = TraceOptions {
        against,
        verify: Some(args.verify),
        heads: args.verify.then(|| stored.iter().flat_map(StoredLogs::heads).chain(args.head.clone()).collect()),
        by: args.by.clone(),
        limit: args.limit,
        rows: Some(args.list),
        ..TraceOptions::default()
    };
    let mut extras = TraceExtras::default();
    extras.overview = Some(!args.verify && !args.list && args.against.is_none());
    extras.details = Some(args.list);
    let reader = args.input.open(&policy, options, extras)?;
    if let Some(stored) = stored.as_ref().filter(|_| args.verify) {
        stored.add_policies(&reader)?;
    }
    match &stored {
        Some(stored) if args.input.traces.is_empty() => stored.feed(&reader)?,
        _ => args.input.feed(&reader)?,
    }
    let has_unread_files = reader.has_faults();
    let held = reader.held.take();
    // A list has no place for the warnings, even as JSON.
    let full = reader.finish_in_full(Output { json: output.json && !args.list })?;
    let report = &full.report;

    if args.list {
        output.show(&held, |text| overview::list(text, &held))?;
    } else {
        output.show(&full, |text| write(text, &full, found.as_ref(), args.limit))?;
    }
    let has_faults = report.verification.as_ref().is_some_and(|verification| verification.failed > 0);
    let has_doubts = full.coverage.as_ref().is_some_and(|coverage| coverage.chain_only > 0);
    let is_incomplete = args.strict && (has_doubts || has_unread_files || full.unread_lines.is_some());
    let has_changes = report.against.as_ref().is_some_and(|changes| changes.stricter + changes.looser > 0);
    Ok(if has_faults || is_incomplete || has_changes { Exit::Finding } else { Exit::Fine })
}

fn write(text: &mut String, full: &FullReport, found: Option<&FoundPolicy>, limit: Option<u32>) -> fmt::Result {
    let report = &full.report;
    let (Some(overview), Some(replay)) = (&full.overview, &report.replay) else {
        writeln!(text, "{}", traces::overview(report))?;
        write_policy(text, found)?;
        if let Some(comparison) = &report.against {
            summary::changes(text, comparison)?;
        }
        return verification::write(text, full);
    };
    let holds_here = found.is_some_and(|found| !found.files.is_empty());
    overview::what_was_read(text, report, overview)?;
    write_policy(text, found)?;
    overview::gaps(text, &overview.gaps, report.calls)?;
    overview::asks(text, overview, report.calls)?;
    summary::skipped(text, report.skipped)?;
    overview::dangers(text, overview)?;
    overview::rules(text, &overview.suggestions, holds_here)?;
    summary::stops(text, replay, report.runs, limit.unwrap_or(SHOWN_STOPS))?;
    // Somebody who has named no policy has no use for its codes yet.
    match found {
        None => summary::decisions(text, replay),
        Some(_) if holds_here => Ok(()),
        Some(_) => {
            writeln!(text, "\nTo gate an agent with this policy: toolgate init --hook claude (or codex, gemini)")
        }
    }
}

fn write_policy(text: &mut String, found: Option<&FoundPolicy>) -> fmt::Result {
    let Some(FoundPolicy { files, notices, .. }) = found else { return Ok(()) };
    match files.as_slice() {
        [] => writeln!(text, "Policy: developer, which `toolgate init` sets up. This folder has no policy yet.")?,
        files => writeln!(text, "Policy: {}", Safe(files.join(", ")))?,
    }
    notices.iter().try_for_each(|notice| writeln!(text, "{DOUBTFUL}Note{DOUBTFUL:#}: {}", Safe(notice)))
}

/// A command line that names traces, and no session, has no need of a store. So only `--store` gives it one.
fn place_of(args: &Args) -> Result<Option<Place>> {
    if !args.session.is_empty() {
        return Ok(Some(args.store.required_by("--session")?));
    }
    let has_no_trace = args.input.traces.is_empty();
    if has_no_trace && args.verify {
        return Ok(Some(args.store.required_by("with no TRACE, `toolgate replay --verify`")?));
    }
    if args.store.store.is_some() || (has_no_trace && args.policy.policy.is_some()) {
        args.store.place()
    } else {
        Ok(None)
    }
}

fn policy_of(args: &Args) -> Result<Policy> {
    if args.policy.policy.is_some() {
        return args.policy.load();
    }
    ensure!(args.verify && args.against.is_none(), "name a policy; only --verify can do with the store's own");
    // Each line names its policy, so any will do to begin with.
    let has_layers = !args.policy.layer.is_empty() || !args.policy.untrusted_layer.is_empty();
    if has_layers { args.policy.load() } else { Ok(Policy::from_text("manual")?) }
}
