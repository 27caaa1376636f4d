//! A forked session has read all that its parent has, so it takes over the parent's marks.

use std::collections::BTreeSet;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use toolgate::Error;
use toolgate::protocol::Mark;

use super::args::Args;
use super::hook_session::{HookSession, stored_id};
use super::message::Message;
use super::transcript;
use crate::gate::Setup;
use crate::gate::notes::{self, Note, Notes};

/// A fork's first call can come before its transcript is on the disk.
const PAUSE: Duration = Duration::from_millis(50);
const MAX_PAUSES: usize = 20;

/// Takes over what the transcript tells, as soon as it tells it.
pub fn inherit(args: &Args, message: &Message, session: &mut HookSession) -> Result<()> {
    if session.notes.has(&Note::Inherited) {
        return Ok(());
    }
    let is_fork = session.notes.has(&Note::Fork);
    let is_due = is_fork && message.happening.call().is_some();
    let read = || transcript::read(message.transcript.as_deref(), args.agent, &message.session);
    let mut origin = read();
    for _ in 0..MAX_PAUSES {
        if origin.is_complete || !is_due {
            break;
        }
        sleep(PAUSE);
        origin = read();
    }
    for folder in origin.folders {
        session.notes.add(Note::Folder(folder))?;
    }
    if !origin.is_complete && !is_due {
        return Ok(());
    }

    let is_orphan = origin.is_imported || (is_fork && origin.ancestors.is_empty());
    let sources = if is_orphan { neighbours(args, session)? } else { parents(args, &origin.ancestors, session)? };
    let mut marks = BTreeSet::new();
    for id in sources {
        marks.extend(session.policy.resume(session.store.clone(), &id)?.status()?.marks);
    }
    for mark in &marks {
        session.root.report(Mark::new(mark))?;
    }
    if is_orphan && !marks.is_empty() {
        session.notices.push(format!(
            "{} does not say which session this one goes on from, so it has the marks of all in this workspace: {}.",
            args.agent,
            Vec::from_iter(marks).join(", ")
        ));
    }
    session.notes.add(Note::Inherited)
}

/// The stored ancestors, back to one that has taken over the marks of those before it.
fn parents(args: &Args, ancestors: &[String], session: &HookSession) -> Result<Vec<String>> {
    let mut parents = Vec::new();
    for ancestor in ancestors.iter().rev() {
        let id = stored_id(args, ancestor);
        if notes::find_session(&*session.store, &id)?.is_none() {
            continue;
        }
        let has_inherited = Notes::open(&id)?.has(&Note::Inherited);
        parents.push(id);
        if has_inherited {
            break;
        }
    }
    Ok(parents)
}

/// The agent's sessions in this workspace.
fn neighbours(args: &Args, session: &HookSession) -> Result<Vec<String>> {
    let mut neighbours = Vec::new();
    for id in session.store.sessions().map_err(Error::Store)? {
        if id.starts_with(args.agent.name())
            && let Some(labels) = session.store.labels(&id).map_err(Error::Store)?
            && Setup::from_labels(labels).is_ok_and(|setup| setup.workspace == session.workspace)
        {
            neighbours.push(id);
        }
    }
    Ok(neighbours)
}
