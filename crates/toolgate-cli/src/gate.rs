//! What the hooks, the proxy and the approver's commands share: which policy holds, and the store.

mod host;
pub mod notes;
pub mod places;
pub mod requests;
pub mod trust;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate::protocol::json::Object;
use toolgate::protocol::{Layer, PolicySource, Request};
use toolgate::store::{SqliteStore, Store};
use toolgate::{Call, Code, Context, Decision, Policy, PolicyBuilder, Session};

pub use self::host::{Agent, Host};
use crate::policy::{LoadError, load};

/// Where a session's policy comes from. It is kept in the session's labels, so that every later
/// process loads the same files, wherever it runs and wherever the agent has wandered.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub host: Host,
    pub workspace: PathBuf,
    /// Layers from the command line. With any, no policy is looked for.
    given: Vec<Layer>,
    /// The machine's policy and the user's, whether or not they exist.
    standing: Vec<PathBuf>,
    project: Option<PathBuf>,
    /// Those that existed at the start. One that vanishes must not take its rules along unnoticed.
    found: Vec<PathBuf>,
}

impl Setup {
    /// Looks for the policies of an agent that starts in `folder`.
    pub fn discover(host: Host, folder: &Path) -> Result<Self> {
        let folder = places::real(folder)?;
        let project = places::project_policy(&folder).unwrap_or_else(|| folder.join(places::PROJECT_POLICY));
        // A stray file further up must not be able to widen the workspace.
        let is_root = |root: &&Path| root.join(".git").exists() || trust::load(&project).is_some();
        let workspace = project.parent().filter(|it| *it != folder).filter(is_root);
        let workspace = workspace.unwrap_or(&folder).to_owned();
        let standing = vec![places::machine_policy(), places::user_policy()?];
        let found = standing.iter().chain([&project]).filter(|it| places::is_there(it));
        let found = found.cloned().collect();
        Ok(Self { host, workspace, given: Vec::new(), standing, project: Some(project), found })
    }

    /// Takes the layers that the command line names.
    pub fn given(host: Host, folder: &Path, mut given: Vec<Layer>) -> Result<Self> {
        let shipped: BTreeMap<String, String> = toolgate::request(&Request::Shipped {})?;
        for layer in &mut given {
            let is_file = layer.name.contains(['.', '/', '\\']) || Path::new(&layer.name).exists();
            if is_file && !shipped.contains_key(&layer.name) {
                layer.name = std::path::absolute(&layer.name)?.to_string_lossy().into();
            }
        }
        let (standing, found) = (Vec::new(), Vec::new());
        Ok(Self { host, workspace: places::real(folder)?, given, standing, project: None, found })
    }

    pub fn from_labels(labels: Object) -> Result<Self> {
        serde_json::from_value(Value::Object(labels)).context("the session was not started by a hook or the proxy")
    }

    /// The policies that are there now, and were not at the start.
    pub fn appeared(&self) -> Vec<PathBuf> {
        let candidates = self.standing.iter().chain(&self.project);
        candidates.filter(|file| !self.found.contains(file) && places::is_there(file)).cloned().collect()
    }

    /// Counts a policy among those that must not vanish.
    pub fn require(&mut self, file: PathBuf) {
        self.found.push(file);
    }

    /// Reads the policy as it is now, with the descriptions of the host's tools as a layer.
    pub fn policy(&self) -> Result<Policy> {
        for file in &self.found {
            ensure!(
                places::is_there(file),
                "the policy {} has gone since the session began; restore it, or start a new session",
                file.display()
            );
        }
        let mut builder = self.host.tools();
        for Layer { name, untrusted } in &self.given {
            builder = if *untrusted { builder.untrusted_layer(name) } else { builder.layer(name) };
        }
        let standing = self.standing.iter().filter(|file| places::is_there(file));
        builder = standing.fold(builder, PolicyBuilder::layer);
        match self.project.as_deref().filter(|file| places::is_there(file)) {
            Some(project) => match trust::load_over(builder.clone(), project) {
                Some(policy) => refuse_empty(policy.source()).map(|()| policy),
                None => load_whole(builder.untrusted_layer(project)),
            },
            None => load_whole(builder),
        }
    }

    /// Starts the session, or joins it if another process has just done so.
    pub fn start(&self, policy: &Policy, store: Arc<dyn Store>, id: String) -> Result<Session> {
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let mut protected = host::settings(&self.workspace)?;
        protected.extend([places::state()?, places::machine_policy(), places::user_policy()?]);
        protected.extend([self.workspace.join(places::PROJECT_POLICY), std::env::current_exe()?]);
        protected.extend(self.project.clone());
        let context = Context {
            id: Some(id),
            workspace: Some(text(&self.workspace)),
            protected: protected.iter().map(text).collect(),
            labels: serde_json::from_value(json!(self))?,
            match_retries: true,
            tools_only: true,
            ..Context::default()
        };
        Ok(policy.stored_session(store, context)?)
    }

    /// What a person who sets this up should know.
    pub fn notices(&self, policy: &Policy) -> Result<Vec<String>> {
        let mut notices = self.host.unenforced(policy)?;
        if self.given.is_empty() && self.found.is_empty() {
            notices.push("No policy was found, so no rules apply. Run `toolgate init`.".into());
        }
        if let Some(project) = &self.project
            && policy.source().layers.iter().any(|layer| layer.untrusted)
        {
            notices.push(format!(
                "{} is not trusted as it stands, so only what tightens counts. Read it, then run `toolgate trust`.",
                project.display()
            ));
        }
        Ok(notices)
    }
}

/// Loads a policy, unless one of its files is empty.
pub fn load_whole(builder: PolicyBuilder) -> Result<Policy> {
    let loaded = load(builder);
    let source = match &loaded {
        Ok(policy) => Some(policy.source()),
        Err(error) => error.downcast_ref::<LoadError>().map(|error| &error.source),
    };
    if let Some(source) = source {
        refuse_empty(source)?;
    }
    loaded
}

/// A failed save leaves a file with no bytes, or with NULs, and that would load as a policy with no rules.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || matches!(c, '\0' | '\u{feff}'))
}

fn refuse_empty(source: &PolicySource) -> Result<()> {
    for (name, text) in &source.files {
        ensure!(
            !is_blank(text),
            "the policy {name} is empty, as after a failed save; restore it, or write `{{}}` in it if it is to have no rules"
        );
    }
    Ok(())
}

/// The agent waits for every commit, so none waits for the disk.
pub fn store() -> Result<Arc<dyn Store>> {
    Ok(Arc::new(SqliteStore::open(places::state()?.join("sessions.db"))?.without_sync()?))
}

/// Decides a call that will run if it is allowed. An approval is used up, so that it passes once.
///
/// Other calls are not claimed: a hook that two settings files both name sees each of them twice.
pub fn admit(session: &Session, call: Call) -> toolgate::Result<Decision> {
    let decision = decide(session, call.clone())?;
    match decision.code {
        Code::Approved if !call.claim => decide(session, Call { claim: true, ..call }),
        _ => Ok(decision),
    }
}

/// As [`Session::decide`], but an error stays one.
pub fn decide(session: &Session, event: impl Into<toolgate::Event>) -> toolgate::Result<Decision> {
    let answer = session.send(event)?;
    let none = || toolgate::Error::Runtime("it gave no decision".into());
    answer.decision().cloned().ok_or_else(none)
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    <sha2::Sha256 as sha2::Digest>::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
