//! Finds or starts the stored session of an agent's message, and brings it up to date.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use toolgate::protocol::{Layer, Workspace};
use toolgate::store::Store;
use toolgate::{Policy, Session};

use super::{Args, Happening, Message, fork};
use crate::commands::init;
use crate::gate::notes::{self, Note, Notes};
use crate::gate::{self, Host, Setup, places};

pub struct HookSession {
    pub root: Session,
    pub policy: Policy,
    pub store: Arc<dyn Store>,
    pub workspace: PathBuf,
    pub notes: Notes,
    /// What its user should know.
    pub notices: Vec<String>,
}

/// The store's name for one of the agent's sessions.
pub fn stored_id(args: &Args, session: &str) -> String {
    let mut id = format!("{}-{session}", args.agent.name());
    // Two hooks with policies of their own must not share counts and marks.
    if !args.policy.is_empty() {
        id.extend(['-'].into_iter().chain(gate::digest(args.policy.join("\n")).chars().take(6)));
    }
    id
}

pub fn open(args: &Args, message: &Message) -> Result<HookSession> {
    ensure!(!message.session.is_empty(), "`session_id` is empty");
    let id = stored_id(args, &message.session);
    let store = gate::store()?;
    let known = notes::find_session(&*store, &id)?;
    let is_new = known.is_none();
    let (mut setup, loaded) = match known {
        Some(known) => (Setup::from_labels(known.labels)?, None),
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
        notices.extend(init::outdated_hooks(args.agent, &message.folder)?);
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

fn further_folders(message: &Message, workspace: &Path) -> Vec<PathBuf> {
    let cwd = message.happening.call().and_then(|call| call.cwd.as_ref());
    let around_cwd = cwd.and_then(|cwd| Path::new(cwd).ancestors().find(|folder| is_worktree(folder)));
    let worktree = message.worktree.as_deref().or(around_cwd);
    let mut folders = Vec::from_iter(worktree.map(|worktree| counterpart(workspace, worktree)));
    if let Happening::FolderAdded(folder) = &message.happening {
        folders.push(folder.clone());
    }
    folders
}

/// The workspace's own folder in a worktree. For `repo/web`, that is `tree/web`.
fn counterpart(workspace: &Path, worktree: &Path) -> PathBuf {
    let repository = workspace.ancestors().find(|folder| folder.join(".git").exists());
    let inside = repository.and_then(|repository| workspace.strip_prefix(repository).ok());
    worktree.iter().chain(inside.unwrap_or(Path::new(""))).collect()
}

/// Whether git has checked a repository out here a second time. A submodule's `.git` is a file too.
fn is_worktree(folder: &Path) -> bool {
    let link = folder.join(".git");
    if !link.is_file() {
        return false;
    }
    let text = fs::read_to_string(link).unwrap_or_default();
    Path::new(text.trim_end()).parent().is_some_and(|parent| parent.ends_with("worktrees"))
}

impl HookSession {
    /// Has the workspace's ask and deny rules hold in each further folder.
    fn cover_folders(&mut self) -> Result<()> {
        let own_worktrees = self.workspace.join(".claude/worktrees");
        for note in self.notes.all().to_vec() {
            let Note::Folder(folder) = note else { continue };
            let covered = Note::Covered(folder.clone());
            if self.notes.has(&covered) {
                continue;
            }
            let real = places::real(&folder)?;
            // The core knows these by itself.
            if real != self.workspace && real.parent() != Some(&own_worktrees) {
                self.root.report(Workspace::new(real.to_string_lossy()))?;
            }
            self.notes.add(covered)?;
        }
        Ok(())
    }
}
