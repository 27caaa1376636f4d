use std::fmt::{self, Write};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use toolgate::Error;
use toolgate::protocol::has_labels;
use toolgate::store::{PendingFilter, QueueQuery, QueueState, Store, StoredPending};

use crate::exit::Exit;
use crate::gate::requests::{CallLine, approving_line, reasons};
use crate::output::{DOUBTFUL, Output, Safe};
use crate::server::cursor::{self, Cursor};
use crate::server::labels::{self, LabelArgs};
use crate::server::place::{self, Place, StoreArgs};

const EXAMPLES: &str = "\
Examples:
  toolgate pending
  toolgate pending --json | jq -r '.[].request'
  toolgate pending --store gate.db --role manager --label tenant=42 --limit 20
  toolgate pending --store gate.db --approved";

/// List the calls that wait for approval, oldest first
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    store: StoreArgs,
    /// Only those that need this role
    #[arg(long)]
    role: Option<String>,
    #[command(flatten)]
    labels: LabelArgs,
    /// List instead the calls that are approved and have not run
    #[arg(long)]
    approved: bool,
    /// Only the oldest N
    #[arg(long, short = 'n', value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Go on from the end of an earlier page
    #[arg(long, value_name = "CURSOR", value_parser = cursor::read::<String>)]
    after: Option<Cursor<String>>,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    request: StoredPending,
    cursor: String,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let place = args.store.place()?;
    let (mut found, now) =
        place::read_or_own(place.as_ref(), |store| Ok((find(&*store, &args)?, store.now().map_err(Error::Store)?)))?;
    let limit = args.limit.map_or(usize::MAX, |limit| limit as usize);
    let has_more = found.len() > limit;
    found.truncate(limit);
    let with_cursor = |request: StoredPending| Listed {
        cursor: cursor::write(request.pending.at, &request.session, &request.pending.request),
        request,
    };
    let page: Vec<_> = found.into_iter().map(with_cursor).collect();

    output.show(&page, |text| {
        let Some(last) = page.last() else {
            return writeln!(
                text,
                "{}",
                if args.approved { "No approved call waits to run." } else { "Nothing is waiting." }
            );
        };
        for Listed { request, .. } in &page {
            write_call(text, request, now, place.as_ref())?;
            if !args.approved {
                write_ask(text, request, place.as_ref())?;
            }
            writeln!(text)?;
        }
        if has_more {
            writeln!(text, "For more, add --after {}", Safe(&last.cursor))?;
        }
        Ok(())
    })?;
    Ok(Exit::Fine)
}

/// It finds more than the limit, if there are more.
fn find(store: &dyn Store, args: &Args) -> Result<Vec<StoredPending>> {
    let mut query = QueueQuery::default().state(if args.approved { QueueState::Approved } else { QueueState::Waiting });
    query.role.clone_from(&args.role);
    query.after.clone_from(&args.after);
    if !args.labels.is_empty() {
        // A store lists requests by exact labels, and a command line cannot tell a number from its text.
        let wanted = args.labels.wanted()?;
        let mut found = store.queue(&query).map_err(Error::Store)?;
        found.retain(|request| has_labels(&request.labels, &wanted));
        return Ok(found);
    }
    query.limit = args.limit.map(|limit| limit.saturating_add(1));
    if query == QueueQuery::default() {
        // This keeps the requests of one moment in the order in which they were made.
        return Ok(store.pending(&PendingFilter::default()).map_err(Error::Store)?);
    }
    Ok(store.queue(&query).map_err(Error::Store)?)
}

fn write_call(text: &mut String, request: &StoredPending, now: u64, place: Option<&Place>) -> fmt::Result {
    let StoredPending { session, labels, pending } = request;
    let age = humantime::format_duration(Duration::from_secs(now.saturating_sub(pending.at) / 1000));
    writeln!(text, "{DOUBTFUL}{}{DOUBTFUL:#}  {age} ago  {}", Safe(&pending.request), Safe(session))?;
    // A hook's labels are only its own notes.
    if place.is_some() && !labels.is_empty() {
        writeln!(text, "  labels:   {}", Safe(labels::in_words(labels)))?;
    }
    writeln!(text, "  call:     {}", CallLine(&pending.call))?;
    if let Some(cwd) = &pending.call.cwd {
        writeln!(text, "  in:       {}", Safe(cwd))?;
    }
    Ok(())
}

fn write_ask(text: &mut String, StoredPending { pending, .. }: &StoredPending, place: Option<&Place>) -> fmt::Result {
    let line = approving_line(&pending.ask).unwrap_or_default() + &place.map(Place::option).unwrap_or_default();
    writeln!(text, "  why:      {}", Safe(reasons(&pending.ask)))?;
    writeln!(text, "  approve:  {}", Safe(line))?;
    if !pending.ask.remember.is_empty() {
        writeln!(text, "  with --remember, also: {}", Safe(pending.ask.remember.join(", ")))?;
    }
    Ok(())
}
