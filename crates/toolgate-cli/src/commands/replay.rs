mod verification;

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use toolgate::Policy;
use toolgate::protocol::{Comparison, Replay, Runs, TraceOptions, TraceReport, TraceRow};
use toolgate::store::{SqliteStore, Store};

use crate::Exit;
use crate::output::{BAD, BOLD, Output, Safe};
use crate::policy::{self, PolicyArgs};
use crate::table::{Table, counted, number, share};
use crate::traces::{TraceArgs, overview};

const EXAMPLES: &str = "\
Examples:
  toolgate replay policy.yaml runs/*.jsonl.gz
  toolgate replay policy.yaml ~/.claude/projects
  toolgate replay policy.yaml audit.jsonl --against stricter.yaml
  toolgate replay policy.yaml audit.jsonl --verify --store gate.db

Nothing in a trace is run. Each ask is taken as approved once, since the recorded call did run.
The exit code is 1 if --verify finds a fault, --strict an unconfirmed answer, or --against a change.";

/// As many stopped runs as fit on a screen. JSON has more.
const SHOWN_STOPS: u32 = 20;

/// Show what a policy decides on recorded runs, or verify an audit log
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("traces", |it| it.required(false).required_unless_present("store")))]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    input: TraceArgs,
    /// List the decisions that this other policy would change
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// Check an audit log's hashes and, where this build and policy can, its answers
    #[arg(long)]
    verify: bool,
    /// Fail unless every line was judged again with the same answer
    #[arg(long, requires = "verify")]
    strict: bool,
    /// An SQLite file or PostgreSQL URL: the heads that --verify compares with and, with no TRACE, the logs
    #[arg(long, value_name = "STORE")]
    store: Option<String>,
    /// Take only this session from the store
    #[arg(long, value_name = "ID", requires = "store")]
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
    let is_hash = |hash: &str| hash.len() == 64 && hash.bytes().all(|it| it.is_ascii_hexdigit());
    let head = text.rsplit_once('=').filter(|(_, hash)| is_hash(hash));
    head.map(|(id, hash)| (id.into(), hash.into())).ok_or("expected a session's id, `=` and 64 hexadecimal digits")
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let policy = args.policy.load()?;
    let against = args.against.map(|other| policy::load(Policy::builder().layer(other)));
    let store = args.store.as_deref().map(open_store).transpose()?;
    let mut heads = BTreeMap::new();
    if let Some(store) = &store {
        let ids = if args.session.is_empty() { store.sessions().map_err(failed)? } else { args.session };
        for id in ids {
            let session = store.session(&id).map_err(failed)?;
            let session = session.with_context(|| format!("The store has no session `{id}`."))?;
            heads.insert(id, session);
        }
    }
    let stored = heads.iter().map(|(id, session)| (id.clone(), session.head.clone()));
    let options = TraceOptions {
        against: against.transpose()?.map(|other| other.source().clone()),
        verify: Some(args.verify),
        heads: args.verify.then(|| stored.chain(args.head).collect()),
        by: args.by.clone(),
        limit: args.limit,
        ..TraceOptions::default()
    };
    let reader = args.input.read(&policy, options)?;
    if let Some(store) = store.filter(|_| args.input.traces.is_empty()) {
        for (id, session) in &heads {
            let (name, lines) = (format!("session {id}"), store.log(id).map_err(failed)?);
            // A session that is still running may have moved on since its head was read.
            for line in lines.into_iter().take(session.seq as usize) {
                reader.feed(&name, line + "\n", false)?;
            }
        }
    }
    let full = reader.finish_in_full(output)?;
    let report = &full.report;

    output.show(&full, |text| {
        writeln!(text, "{}", overview(report))?;
        if let Some(replay) = report.replay.as_ref().filter(|_| !args.verify && report.against.is_none()) {
            decisions(text, replay, report)?;
            stops(text, replay, report.runs, args.limit.unwrap_or(SHOWN_STOPS))?;
        }
        report.against.iter().try_for_each(|it| changes(text, it))?;
        verification::write(text, &full)
    })?;
    let has_faults = report.verification.as_ref().is_some_and(|it| it.failed > 0);
    let has_doubts = args.strict && full.coverage.as_ref().is_some_and(|it| it.chain_only > 0);
    let has_changes = report.against.as_ref().is_some_and(|it| it.stricter + it.looser > 0);
    Ok(if has_faults || has_doubts || has_changes { Exit::Finding } else { Exit::Fine })
}

fn open_store(place: &str) -> Result<Box<dyn Store>> {
    if place.starts_with("postgres://") || place.starts_with("postgresql://") {
        #[cfg(feature = "postgres")]
        return Ok(Box::new(toolgate::store::PostgresStore::connect(place).map_err(failed)?));
        #[cfg(not(feature = "postgres"))]
        anyhow::bail!("This build has no PostgreSQL. Install it with `--features postgres`.");
    }
    ensure!(Path::new(place).is_file(), "There is no store at {place}.");
    Ok(Box::new(SqliteStore::open(place).map_err(failed)?))
}

fn failed(error: impl fmt::Display) -> anyhow::Error {
    anyhow!("The store cannot be read: {error}")
}

fn decisions(text: &mut String, replay: &Replay, report: &TraceReport) -> fmt::Result {
    let mut by_code = BTreeMap::new();
    for it in &replay.decisions {
        *by_code.entry((it.decision, it.code)).or_insert(0) += it.count;
    }
    let mut table = Table::new(&["decision", "code", ">count"]);
    for ((verdict, code), count) in by_code {
        table.row([verdict.to_string(), code.to_string(), number(count)]);
    }
    write!(text, "\n{table}")?;

    let mut table = Table::new(&["decision", "rule", ">count"]);
    for (it, rule) in replay.decisions.iter().filter_map(|it| Some((it, it.rule.clone()?))) {
        table.row([it.decision.to_string(), rule, number(it.count)]);
    }
    if !table.rows.is_empty() {
        write!(text, "\n{table}")?;
    }
    if report.skipped > 0 {
        let events = counted(report.skipped, "event");
        writeln!(text, "\nSkipped: {events} of no running agent or open call, or that did not fit.")?;
    }
    Ok(())
}

fn stops(text: &mut String, replay: &Replay, runs: Runs, shown: u32) -> fmt::Result {
    let Replay { stopped, calls_saved, .. } = replay;
    if stopped.total == 0 {
        return writeln!(text, "\nNo run would have been stopped.");
    }
    let (count, saved) = (counted(stopped.total, "run"), counted(*calls_saved, "call"));
    writeln!(text, "\n{BOLD}{count} would have been stopped{BOLD:#}, saving {saved}.")?;
    if runs.unlabelled() < runs.total {
        let (solved, unsolved) = (share(stopped.solved, runs.solved), share(stopped.unsolved, runs.unsolved));
        writeln!(text, "Solved: {solved}. Unsolved: {unsolved}.")?;
    }
    if replay.groups.len() > 1 {
        let mut table = Table::new(&["group", ">solved", ">unsolved", ">unlabelled", ">calls saved"]);
        for group in &replay.groups {
            let of = |part: fn(Runs) -> u64| match part(group.runs) {
                0 => "-".into(),
                all => format!("{} of {}", number(part(group.stopped)), number(all)),
            };
            let saved = number(group.calls_saved);
            table.row([group.name.clone(), of(|it| it.solved), of(|it| it.unsolved), of(Runs::unlabelled), saved]);
        }
        write!(text, "\n{table}")?;
    }

    // Good work that is stopped matters most.
    let mut listed = Vec::from_iter(&replay.stops);
    listed.sort_by_key(|it| (it.solved != Some(true), std::cmp::Reverse(it.calls_saved)));
    listed.truncate(shown as usize);
    for stop in &listed {
        let label = stop.solved.map_or("", |solved| if solved { " (solved)" } else { " (unsolved)" });
        let TraceRow { run, code, .. } = &stop.at;
        write!(text, "\n{BAD}{code}{BAD:#} {}{label}\n  {}\n", Safe(run), Placed(&stop.at))?;
    }
    rest(text, stopped.total, listed.len())
}

fn changes(text: &mut String, Comparison { stricter, looser, changes }: &Comparison) -> fmt::Result {
    let why =
        |code, rule: &Option<String>| rule.as_ref().map_or(format!("{code}"), |rule| format!("{code} {}", Safe(rule)));
    for (row, other) in changes.iter().filter_map(|row| Some((row, row.against.as_ref()?))) {
        let (before, after) = (why(row.code, &row.rule), why(other.code, &other.rule));
        writeln!(text, "\n{BOLD}{} -> {}{BOLD:#}  ({before} -> {after})", row.decision, other.decision)?;
        writeln!(text, "  {}", Placed(row))?;
    }
    rest(text, stricter + looser, changes.len())?;
    match stricter + looser {
        0 => writeln!(text, "\nThe other policy changes no verdict."),
        all => {
            let (all, stricter, looser) = (counted(all, "verdict"), number(*stricter), number(*looser));
            writeln!(text, "\nThe other policy changes {all}: {stricter} stricter, {looser} looser.")
        }
    }
}

fn rest(text: &mut String, all: u64, listed: usize) -> fmt::Result {
    match all.saturating_sub(listed as u64) {
        0 => Ok(()),
        rest => writeln!(text, "\n... and {} more, which a higher --limit lists.", number(rest)),
    }
}

/// A decision's place, and what it was about.
struct Placed<'a>(&'a TraceRow);

impl fmt::Display for Placed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TraceRow { file, line, tool, summary, .. } = self.0;
        let tool = tool.as_ref().map(|tool| format!("{tool} ")).unwrap_or_default();
        write!(f, "{}", Safe(format_args!("{file}:{line}  {tool}{summary}")))
    }
}
