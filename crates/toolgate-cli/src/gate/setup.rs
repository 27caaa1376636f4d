//! Which policy holds for a session of a hook or the proxy, and how that session starts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate::protocol::json::Object;
use toolgate::protocol::{Layer, Request};
use toolgate::store::Store;
use toolgate::{Context, Policy, Session};

use super::host::{self, Host};
use super::{places, trust};
use crate::policy::{load_unless_empty, refuse_empty};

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
        let is_root = |root: &Path| root.join(".git").exists() || trust::load(&project).is_some();
        let workspace = match project.parent() {
            Some(above) if above != folder && is_root(above) => above.to_owned(),
            _ => folder,
        };
        let standing = vec![places::machine_policy(), places::user_policy()?];
        let found = standing.iter().chain([&project]).filter(|file| places::is_there(file)).cloned().collect();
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
        let workspace = places::real(folder)?;
        Ok(Self { host, workspace, given, standing: Vec::new(), project: None, found: Vec::new() })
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
        for file in &self.standing {
            if places::is_there(file) {
                builder = builder.layer(file);
            }
        }
        if let Some(project) = &self.project
            && places::is_there(project)
        {
            if let Some(trusted) = trust::load_over(builder.clone(), project) {
                refuse_empty(trusted.source())?;
                return Ok(trusted);
            }
            builder = builder.untrusted_layer(project);
        }
        load_unless_empty(builder)
    }

    /// Starts the session, or joins it if another process has just done so.
    pub fn start(&self, policy: &Policy, store: Arc<dyn Store>, id: String) -> Result<Session> {
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let mut protected = host::settings_files(&self.workspace)?;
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
