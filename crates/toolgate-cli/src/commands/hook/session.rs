//! Finds or starts the stored session of an agent's message, and brings it up to date.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use toolgate::Policy;
use toolgate::store::Store;

use super::args::Args;
use super::folders::further_folders;
use super::fork;
use super::hook_session::{HookSession, stored_id};
use super::message::{Happening, Message};
use crate::gate::layers::Layers;
use crate::gate::notes::{self, Note, Notes};
use crate::gate::{self, Host, Setup, hooks, mending, pause};

/// Gives nothing for a message that concerns no session.
pub fn open(args: &Args, message: &Message) -> Result<Option<HookSession>> {
    if matches!(message.happening, Happening::Other) {
        return Ok(None);
    }
    ensure!(!message.session.is_empty(), "`session_id` is empty");
    let id = stored_id(args, &message.session);
    let store = gate::store()?;
    if matches!(message.happening, Happening::End) && store.labels(&id).map_err(toolgate::Error::Store)?.is_none() {
        return Ok(None);
    }
    let (mut setup, loaded) = match notes::find_session(&*store, &id)? {
        Some(labels) => (Setup::from_labels(labels)?, None),
        None => {
            let setup = Setup::of_hook(Host::Agent(args.agent), &message.folder, &args.policy)?;
            let loaded = start(&setup, &store, &id)?;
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
    if let Happening::Result(result, _) = &message.happening
        && notes.has(&Note::Mending(result.id.clone()))
    {
        // Where calls have no ids, a later one may have the same name. So both sessions hear of it.
        let stand_in = for_mending(&setup, &store, &id, Notes::open(&id)?, String::new())?;
        _ = stand_in.root.report(result.clone());
    }

    let is_new = loaded.is_some();
    let layers = match loaded.unwrap_or_else(|| current_policy(&mut setup, &mut notes)) {
        Ok(layers) => layers,
        Err(fault) => return while_faulty(args, &setup, &store, &id, notes, message, fault).map(Some),
    };
    let notices = if is_new { first_notices(args, message, &setup, &layers)? } else { Vec::new() };
    let Layers { policy, files } = layers;
    let root = policy.resume_unread(store.clone(), &id);
    let workspace = setup.workspace;
    let mut session = HookSession { id, root, policy, files, store, workspace, notes, notices, is_new, fault: None };
    fork::inherit(args, message, &mut session)?;
    session.cover_folders()?;
    Ok(Some(session))
}

/// Even under a faulty policy the session begins here. A later call may come from a folder with none.
fn start(setup: &Setup, store: &Arc<dyn Store>, id: &str) -> Result<Result<Layers>> {
    let loaded = setup.load();
    match &loaded {
        Ok(layers) => setup.start(&layers.policy, store.clone(), id.into())?,
        Err(_) => setup.start(&Policy::from_text("{}")?, store.clone(), id.into())?,
    };
    Ok(loaded)
}

/// A policy that has once counted for the session must not go unnoticed, however late it came.
fn current_policy(setup: &mut Setup, notes: &mut Notes) -> Result<Layers> {
    for note in notes.all() {
        if let Note::Policy(file) = note {
            setup.require(file.clone());
        }
    }
    let appeared = setup.appeared();
    let layers = setup.load()?;
    for file in appeared {
        notes.add(Note::Policy(file))?;
    }
    Ok(layers)
}

fn first_notices(args: &Args, message: &Message, setup: &Setup, layers: &Layers) -> Result<Vec<String>> {
    let installed = hooks::installed(args.agent, &message.folder)?;
    let mut notices = setup.notices(layers)?;
    notices.extend(hooks::outdated(args.agent, &installed));
    notices.extend(hooks::doubled(args.agent, &installed));
    if layers.policy.hook_settings()?.wait.is_some() {
        let hasty = args.twins(&installed).find(|hook| !hook.options.can_wait());
        if hasty.is_some() || args.max_wait.is_none() {
            notices.push(hooks::cannot_wait(args.agent, hasty));
        }
    }
    Ok(notices)
}

/// A call that may mend the policy gets a session of its own, so the real one keeps its counts. So does any call
/// while nothing is enforced. All else fails.
fn while_faulty(
    args: &Args,
    setup: &Setup,
    store: &Arc<dyn Store>,
    id: &str,
    notes: Notes,
    message: &Message,
    fault: anyhow::Error,
) -> Result<HookSession> {
    let has_mended = notes.all().iter().any(|note| matches!(note, Note::Mending(_)));
    let is_prompt = matches!(message.happening, Happening::Prompt | Happening::UnsignedPrompt(_));
    let cause = format!("{fault:#}");
    match &message.happening {
        Happening::Call(call) => {
            let stand_in = setup.for_mending().policy()?;
            let is_off = args.shadow || pause::covering(&setup.workspace).is_some();
            let is_enforced = !is_off || pause::forbidden_by(&stand_in)?.is_some();
            let effects = stand_in.session(setup.context()?)?.explain(call.clone())?.effects;
            if is_enforced && !mending::may_mend(&effects, &setup.named_files()) {
                let way_on =
                    "Until it is mended, only git, toolgate, and reading or editing the policy can be asked for";
                return Err(anyhow!("{}. {way_on}.", cause.trim_end_matches('.')));
            }
            let mut session = for_mending(setup, store, id, notes, cause.clone())?;
            if !is_enforced {
                session.notices.push(format!("The policy does not load: {cause}"));
            }
            session.notes.add(Note::Mending(call.id.clone()))?;
            Ok(session)
        }
        // A prompt lifts a stop of that session too.
        _ if is_prompt && has_mended => {
            let notices = vec![format!("the hook failed: {cause}")];
            Ok(HookSession { notices, ..for_mending(setup, store, id, notes, cause)? })
        }
        _ => Err(fault),
    }
}

fn for_mending(setup: &Setup, store: &Arc<dyn Store>, id: &str, notes: Notes, fault: String) -> Result<HookSession> {
    let (setup, id) = (setup.for_mending(), mending::session_id(id));
    let policy = setup.policy()?;
    let root = setup.start(&policy, store.clone(), id.clone())?;
    Ok(HookSession {
        id,
        root,
        policy,
        files: Vec::new(),
        store: store.clone(),
        workspace: setup.workspace,
        notes,
        notices: Vec::new(),
        is_new: false,
        fault: Some(fault),
    })
}
