//! Finds or starts the stored session of an agent's message, and brings it up to date.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use toolgate::Policy;
use toolgate::protocol::Layer;
use toolgate::store::Store;

use super::args::Args;
use super::folders::further_folders;
use super::fork;
use super::hook_session::{HookSession, stored_id};
use super::message::{Happening, Message};
use crate::gate::notes::{self, Note, Notes};
use crate::gate::{self, Host, Setup, outdated};

pub fn open(args: &Args, message: &Message) -> Result<HookSession> {
    ensure!(!message.session.is_empty(), "`session_id` is empty");
    let id = stored_id(args, &message.session);
    let store = gate::store()?;
    let known = notes::find_session(&*store, &id)?;
    let is_new = known.is_none();
    let (mut setup, loaded) = match known {
        Some(labels) => (Setup::from_labels(labels)?, None),
        None => {
            let (setup, loaded) = start(args, &message.folder, &store, &id)?;
            (setup, Some(loaded))
        }
    };

    // The agent says these things once, so they are noted even while the policy is faulty.
    let mut notes = Notes::open(&id)?;
    if matches!(message.happening, Happening::Fork) {
        notes.add(Note::Fork)?;
    }
    for folder in further_folders(message, &setup.workspace) {
        notes.add(Note::Folder(folder))?;
    }

    let policy = match loaded {
        Some(loaded) => loaded?,
        None => current_policy(&mut setup, &mut notes)?,
    };
    let mut notices = Vec::new();
    if is_new {
        notices = setup.notices(&policy)?;
        notices.extend(outdated::notices(args.agent, &message.folder)?);
    }
    let root = policy.resume(store.clone(), &id)?;
    let mut session = HookSession { root, policy, store, workspace: setup.workspace, notes, notices };
    fork::inherit(args, message, &mut session)?;
    session.cover_folders()?;
    Ok(session)
}

/// Even under a faulty policy the session begins here. A later call may come from a folder with none.
fn start(args: &Args, folder: &Path, store: &Arc<dyn Store>, id: &str) -> Result<(Setup, Result<Policy>)> {
    let host = Host::Agent(args.agent);
    let setup = if args.policy.is_empty() {
        Setup::discover(host, folder)?
    } else {
        let given = args.policy.iter().map(|name| Layer { name: name.clone(), untrusted: false });
        Setup::given(host, folder, given.collect())?
    };
    let loaded = setup.policy();
    match &loaded {
        Ok(policy) => setup.start(policy, store.clone(), id.into())?,
        Err(_) => setup.start(&Policy::from_text("{}")?, store.clone(), id.into())?,
    };
    Ok((setup, loaded))
}

/// A policy that has once counted for the session must not go unnoticed, however late it came.
fn current_policy(setup: &mut Setup, notes: &mut Notes) -> Result<Policy> {
    for note in notes.all() {
        if let Note::Policy(file) = note {
            setup.require(file.clone());
        }
    }
    let appeared = setup.appeared();
    let policy = setup.policy()?;
    for file in appeared {
        notes.add(Note::Policy(file))?;
    }
    Ok(policy)
}
