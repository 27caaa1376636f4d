use std::fmt::{self, Write};
use std::io;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::store::Store;
use toolgate::{Body, Decision, Error, Event, Verdict};

use crate::exit::Exit;
use crate::gate;
use crate::gate::requests::CallLine;
use crate::output::{self, Output, Safe, style};

const EXAMPLES: &str = "\
Examples:
  toolgate log                         the latest session's decisions
  toolgate log --sessions
  toolgate log 49b73d82 --json > audit.jsonl";

/// Enough to recognise a call. `--json` has all of it.
const MAX_CALL_CHARS: usize = 160;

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
        let log: String = lines.into_iter().map(|line| line + "\n").collect();
        output::print(io::stdout(), &log)?;
        return Ok(Exit::Fine);
    }
    let lines: Vec<Line> = lines.iter().map(|line| serde_json::from_str(line)).collect::<Result<_, _>>()?;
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
    if let Some(exact) = ids.iter().find(|id| *id == part) {
        return Ok(exact);
    }
    let fitting: Vec<_> = ids.iter().filter(|id| id.contains(part)).collect();
    match fitting.as_slice() {
        [only] => Ok(only),
        _ => bail!("{} sessions fit `{part}`; `toolgate log --sessions` lists them", fitting.len()),
    }
}

fn list(store: &dyn Store, ids: &[String], output: Output) -> Result<Exit> {
    let mut values = Vec::new();
    let mut lines = String::new();
    for id in ids {
        let Some(session) = store.session(id).map_err(Error::Store)? else { continue };
        let workspace = session.labels.get("workspace").and_then(Value::as_str).unwrap_or_default();
        writeln!(lines, "{}  {}  {}", time(session.updated_at), Safe(id), Safe(workspace))?;
        values.push(json!({
            "id": id,
            "labels": session.labels,
            "updated_at": session.updated_at,
            "seq": session.seq,
            "head": session.head,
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
        Body::Call(call) => format!("{:.MAX_CALL_CHARS$}", CallLine(call)),
        Body::Spawn(spawn) => format!("sub-agent {}", Safe(&spawn.child)),
        Body::Resolve(resolve) => {
            let request = Safe(resolve.request.as_deref().unwrap_or("?"));
            let by = Safe(resolve.by.as_deref().unwrap_or("?"));
            format!("request {request}, answered by {by}")
        }
        _ => return Ok(()),
    };
    let at = time(event.at.unwrap_or_default());
    let style = style(decision);
    writeln!(text, "{at}  {style}{:5}{style:#} {:17} {what}", Safe(decision), Safe(code))?;
    match decision {
        Verdict::Allow => Ok(()),
        _ => writeln!(text, "{:28}{}", "", Safe(reason)),
    }
}

fn time(millis: u64) -> impl fmt::Display {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(millis))
}
