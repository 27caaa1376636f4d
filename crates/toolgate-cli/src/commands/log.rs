mod args;
mod differences;
mod entry;
mod search;
mod summary;

use std::fmt::{self, Write};
use std::io;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use toolgate::Error;
use toolgate::protocol::json::Object;
use toolgate::store::{LogQuery, Store};

pub use self::args::Args;
use self::args::DEFAULT_LIMIT;
use self::entry::Entry;
use self::search::Search;
use self::summary::Summary;
use crate::exit::Exit;
use crate::gate::{self, Host, Setup, mending};
use crate::output::{self, BOLD, Output, Safe};
use crate::server::{labels, place};
use crate::table::time;

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let place = if args.here { None } else { args.store.place()? };
    place::read_or_own(place.as_ref(), |store| {
        let store = &*store;
        let chosen = chosen_sessions(store, &args)?;
        let ids = || chosen.clone().map_or_else(|| store.sessions().map_err(Error::Store), Ok);
        if args.sessions {
            list(store, &args.labels.choose(store, ids()?)?, args.since, output)
        } else if output.json && !args.has_filter() && (place.is_none() || chosen.is_some()) {
            let lines = store.log(ids()?.first().context("no hook or proxy has run yet")?).map_err(Error::Store)?;
            output::print(io::stdout(), &lines.into_iter().map(|line| line + "\n").collect::<String>())
        } else if place.is_some() || args.needs_search() {
            show_found(store, chosen.as_deref(), &args, output)
        } else {
            let entries = gather(store, &ids()?, &args, args.limit())?;
            let is_cut = args.limit.is_none() && entries.len() == args.limit();
            let more =
                is_cut.then(|| format!("These are the latest {DEFAULT_LIMIT}. For more, give --since or --limit.\n"));
            show(&entries, &more.unwrap_or_default(), &args, output)
        }
    })?;
    Ok(Exit::Fine)
}

/// The sessions that `SESSION` and `--here` leave, if either is given. The most recently active comes first.
fn chosen_sessions(store: &dyn Store, args: &Args) -> Result<Option<Vec<String>>> {
    let all = || store.sessions().map_err(Error::Store);
    let mut ids = match &args.session {
        Some(id) if store.labels(id).map_err(Error::Store)?.is_some() => vec![id.clone()],
        Some(part) => vec![choose(&all()?, part)?.clone()],
        None if args.here => all()?,
        None => return Ok(None),
    };
    if args.here {
        let here = Setup::discover(Host::Mcp, &std::env::current_dir()?)?.project_folder();
        ids = gate::store::sessions_in(store, &ids, &here)?.into_iter().map(|(id, _)| id).collect();
    }
    Ok(Some(ids))
}

fn show_found(store: &dyn Store, sessions: Option<&[String]>, args: &Args, output: Output) -> Result<()> {
    let mut query = LogQuery::default();
    if let Some([only]) = sessions {
        query.session = Some(only.clone());
    }
    query.labels = args.labels.wanted()?;
    query.since = args.since;
    query.until = args.until;
    query.rule.clone_from(&args.rule);
    query.differs = args.differs;
    query.after.clone_from(&args.after);
    let search = Search { query, outcomes: &args.verdict, sessions };

    // A tally counts them all. Otherwise, one more than the limit shows that there are more.
    let mut entries = search.latest(store, if args.differs { usize::MAX } else { args.limit().saturating_add(1) })?;
    let tally = differences::tally(&entries);
    let left_out = entries.len().saturating_sub(args.limit());
    entries.drain(..left_out);
    search::add_answers(store, &mut entries)?;
    if !args.summary {
        entries.iter_mut().for_each(Entry::mask);
    }
    let more = match entries.first().and_then(|oldest| oldest.found.as_ref()) {
        Some(oldest) if left_out > 0 => format!("For earlier ones, add --after {}\n", oldest.cursor),
        _ => String::new(),
    };
    if !args.differs {
        return show(&entries, &more, args, output);
    }
    output.show(&json!({ "tally": tally, "entries": entries }), |text| {
        differences::write(text, &tally)?;
        write_entries(text, &entries)?;
        text.write_str(&more)
    })
}

fn show(entries: &[Entry], more: &str, args: &Args, output: Output) -> Result<()> {
    let summary = Summary::of(entries);
    if args.summary {
        return output.show(&summary, |text| summary.write_in_full(text));
    }
    output.show(&entries, |text| {
        write_entries(text, entries)?;
        write!(text, "{summary}\n{more}")
    })
}

/// The latest entries that pass the filters, the oldest first. `ids` has the most recently active session first.
fn gather(store: &dyn Store, ids: &[String], args: &Args, limit: usize) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    for id in ids {
        let Some(session) = store.session(id).map_err(Error::Store)? else { continue };
        let oldest_kept = entries.first().filter(|_| entries.len() == limit).map(|entry| entry.at);
        if oldest_kept.max(args.since).is_some_and(|oldest| session.updated_at < oldest) {
            break;
        }
        let mut own = entry::of_session(id, &session.labels, &store.log(id).map_err(Error::Store)?)?;
        own.retain(|entry| args.since.is_none_or(|since| entry.at >= since));
        own.retain(|entry| args.verdict.is_empty() || args.verdict.contains(&entry.verdict));
        entries.append(&mut own);
        entries.sort_by_key(|entry| entry.at);
        entries.drain(..entries.len().saturating_sub(limit));
    }
    if !args.summary {
        entries.iter_mut().for_each(Entry::mask);
    }
    Ok(entries)
}

fn write_entries(text: &mut String, entries: &[Entry]) -> fmt::Result {
    for run in entries.chunk_by(|a, b| a.session == b.session) {
        if let Some(Entry { session, workspace, found, .. }) = run.first() {
            let about = found.as_ref().map_or(workspace.clone(), |found| about(&found.labels));
            writeln!(text, "{BOLD}Session {}{BOLD:#}  {}", Safe(session), Safe(about))?;
        }
        run.iter().try_for_each(|entry| write!(text, "{entry}"))?;
        writeln!(text)?;
    }
    Ok(())
}

/// A hook's session is known by its workspace, and any other by its labels.
fn about(labels: &Object) -> String {
    labels.get("workspace").and_then(Value::as_str).map_or_else(|| labels::in_words(labels), Into::into)
}

fn choose<'a>(ids: &'a [String], part: &str) -> Result<&'a String> {
    let fitting: Vec<_> = ids.iter().filter(|id| id.contains(part)).collect();
    // A session for mending has the name of its own session, and more.
    match fitting.iter().find(|id| fitting.iter().all(|other| other == *id || **other == mending::session_id(id))) {
        Some(only) => Ok(only),
        None => bail!("{} sessions fit `{part}`; `toolgate log --sessions` lists them", fitting.len()),
    }
}

fn list(store: &dyn Store, ids: &[String], since: Option<u64>, output: Output) -> Result<()> {
    let mut values = Vec::new();
    let mut lines = String::new();
    for id in ids {
        let Some(session) = store.session(id).map_err(Error::Store)? else { continue };
        if since.is_some_and(|since| session.updated_at < since) {
            break;
        }
        writeln!(lines, "{}  {}  {}", time(session.updated_at), Safe(id), Safe(about(&session.labels)))?;
        values.push(json!({
            "id": id,
            "labels": session.labels,
            "updated_at": session.updated_at,
            "seq": session.seq,
            "head": session.head,
        }));
    }
    output.show(&values, |text| text.write_str(&lines))
}
