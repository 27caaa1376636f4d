use std::fmt::{self, Write};
use std::io;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::store::Store;
use toolgate::{Body, Decision, Error, Event, Verdict};

use crate::gate::requests::Shown;
use crate::output::{self, Output, Safe, style};
use crate::{Exit, gate};

const EXAMPLES: &str = "\
Examples:
  toolgate log                         the latest session's decisions
  toolgate log --sessions
  toolgate log 49b73d82 --json > audit.jsonl";

/// Enough to recognise a call. `--json` has all of it.
const MOST_CALL_CHARS: usize = 160;

/// Show what a hook or the proxy decided. With --json, print the session's whole audit log
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The session, or any part of its id. The default is the one last active
    session: Option<String>,
    /// List the sessions instead, the latest first
    #[arg(long, conflicts_with = "session")]
    sessions: bool,
}

#[derive(Deserialize)]
struct Line {
    event: Event,
    answer: Value,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let store = gate::store()?;
    let ids = store.sessions().map_err(Error::Store)?;
    if args.sessions {
        return list(&*store, &ids, output);
    }
    let id = choose(&ids, args.session.as_deref())?;
    let lines = store.log(id).map_err(Error::Store)?;
    if output.json {
        output::print(io::stdout(), &lines.iter().flat_map(|it| [it, "\n"]).collect::<String>())?;
        return Ok(Exit::Fine);
    }
    let lines: Vec<Line> = lines.iter().map(|it| serde_json::from_str(it)).collect::<Result<_, _>>()?;
    output.show(&(), |text| {
        writeln!(text, "Session {}", Safe(id))?;
        lines.iter().try_for_each(|line| show(text, line))
    })?;
    Ok(Exit::Fine)
}

fn choose<'a>(ids: &'a [String], part: Option<&str>) -> Result<&'a String> {
    let Some(part) = part else {
        return ids.first().ok_or_else(|| anyhow::anyhow!("no hook or proxy has run yet"));
    };
    let fitting: Vec<_> = ids.iter().filter(|id| id.contains(part)).collect();
    match (fitting.iter().find(|id| **id == part), fitting.as_slice()) {
        (Some(id), _) | (None, [id]) => Ok(id),
        _ => bail!("{} sessions fit `{part}`; `toolgate log --sessions` lists them", fitting.len()),
    }
}

fn list(store: &dyn Store, ids: &[String], output: Output) -> Result<Exit> {
    let (mut values, mut lines) = (Vec::new(), String::new());
    for id in ids {
        let Some(it) = store.session(id).map_err(Error::Store)? else { continue };
        let workspace = it.labels.get("workspace").and_then(Value::as_str).unwrap_or_default();
        writeln!(lines, "{}  {}  {}", time(it.updated_at), Safe(id), Safe(workspace))?;
        values.push(json!({
            "id": id, "labels": it.labels, "updated_at": it.updated_at, "seq": it.seq, "head": it.head,
        }));
    }
    output.show(&values, |text| text.write_str(&lines))?;
    Ok(Exit::Fine)
}

fn show(text: &mut String, Line { event, answer }: &Line) -> fmt::Result {
    let Ok(Decision { decision, code, reason, .. }) = Decision::deserialize(answer) else {
        return Ok(());
    };
    let what = match &event.body {
        Body::Call(call) => format!("{:.MOST_CALL_CHARS$}", Shown(call)),
        Body::Spawn(spawn) => format!("sub-agent {}", Safe(&spawn.child)),
        Body::Resolve(it) => {
            let [request, by] = [&it.request, &it.by].map(|it| Safe(it.as_deref().unwrap_or("?")));
            format!("request {request}, answered by {by}")
        }
        _ => return Ok(()),
    };
    let (at, style) = (time(event.at.unwrap_or_default()), style(decision));
    writeln!(text, "{at}  {style}{:5}{style:#} {:17} {what}", Safe(decision), Safe(code))?;
    match decision {
        Verdict::Allow => Ok(()),
        _ => writeln!(text, "{:28}{}", "", Safe(reason)),
    }
}

fn time(millis: u64) -> impl fmt::Display {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(millis))
}
