//! Which policy holds for a session of a hook or the proxy, and how that session starts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate::protocol::json::Object;
use toolgate::protocol::{Layer, Request};
use toolgate::store::Store;
use toolgate::{Context, Policy, PolicyBuilder, Session};

use super::host::Host;
use super::layers::{self, Layers, Owner, PolicyFile};
use super::{checkout, mending, places, protected, trust};

/// Where a session's policy comes from. It is kept in the session's labels, so that every later
/// process loads the same files, wherever it runs and wherever the agent has wandered.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub host: Host,
    pub workspace: PathBuf,
    /// Layers from the command line. With any, no policy is looked for.
    given: Vec<Layer>,
    /// The machine's policy and the user's, whether or not they exist.
    standing: Vec<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    default: Option<PathBuf>,
    project: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    personal: Option<PathBuf>,
    /// Those that existed at the start. One that vanishes must not take its rules along unnoticed.
    found: Vec<PathBuf>,
    /// The session is only for the calls that may mend a policy which does not load.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_mending: bool,
}

impl Setup {
    /// Looks for the policies of an agent that starts in `folder`.
    pub fn discover(host: Host, folder: &Path) -> Result<Self> {
        let folder = places::real(folder)?;
        let nearest = places::project_policy(&folder).or_else(|| nearest_personal(&folder));
        let nearest = nearest.unwrap_or_else(|| folder.join(places::PROJECT_POLICY));
        // A stray file further up must not be able to widen the workspace.
        let is_root = |root: &Path| root.join(".git").exists() || trust::load(&nearest).is_some();
        let workspace = match nearest.parent() {
            Some(above) if above != folder && is_root(above) => above.to_owned(),
            _ => folder,
        };
        let mut setup = Self {
            standing: vec![places::machine_policy(), places::user_policy()?],
            default: Some(places::default_policy()?),
            project: Some(nearest.with_file_name(places::PROJECT_POLICY)),
            personal: Some(personal_policy(&nearest)),
            ..Self::bare(host, workspace)
        };
        setup.found = setup.appeared();
        Ok(setup)
    }

    /// The folder of the project that a person is in: the workspace of its policy, or else its whole checkout.
    pub fn project_folder(&self) -> PathBuf {
        let has_policy = self.present().iter().any(|(_, owner)| owner.needs_trust());
        match checkout::root(&self.workspace) {
            Some(root) if !has_policy => root.to_owned(),
            _ => self.workspace.clone(),
        }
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
        Ok(Self { given, ..Self::bare(host, places::real(folder)?) })
    }

    /// The setup of a hook that has these `--policy` options.
    pub fn of_hook(host: Host, folder: &Path, policies: &[String]) -> Result<Self> {
        if policies.is_empty() {
            return Self::discover(host, folder);
        }
        Self::given(host, folder, policies.iter().map(|name| Layer { name: name.clone(), untrusted: false }).collect())
    }

    fn bare(host: Host, workspace: PathBuf) -> Self {
        Self {
            host,
            workspace,
            given: Vec::new(),
            standing: Vec::new(),
            default: None,
            project: None,
            personal: None,
            found: Vec::new(),
            is_for_mending: false,
        }
    }

    pub fn from_labels(labels: Object) -> Result<Self> {
        serde_json::from_value(Value::Object(labels)).context("the session was not started by a hook or the proxy")
    }

    pub fn for_mending(&self) -> Self {
        Self { is_for_mending: true, ..self.clone() }
    }

    /// Each file that is a layer if it exists, in the order of the layers.
    pub fn candidates(&self) -> Vec<(PathBuf, Owner)> {
        let standing = self.standing.iter().cloned().zip([Owner::Machine, Owner::User]);
        let others =
            [(&self.default, Owner::Default), (&self.project, Owner::Project), (&self.personal, Owner::Personal)];
        standing.chain(others.into_iter().filter_map(|(file, owner)| Some((file.clone()?, owner)))).collect()
    }

    /// Those that exist.
    pub fn present(&self) -> Vec<(PathBuf, Owner)> {
        self.candidates().into_iter().filter(|(file, _)| places::is_there(file)).collect()
    }

    /// Whether any policy is named, or is there.
    pub fn has_policy(&self) -> bool {
        !self.given.is_empty() || !self.found.is_empty()
    }

    /// Every file that is named as a layer.
    pub fn named_files(&self) -> Vec<PathBuf> {
        let given = self.given.iter().map(|layer| PathBuf::from(&layer.name));
        self.candidates().into_iter().map(|(file, _)| file).chain(given).collect()
    }

    /// A policy that was there at the start, and is not now.
    pub fn vanished(&self) -> Option<&PathBuf> {
        self.found.iter().find(|file| !places::is_there(file))
    }

    /// The policies that are there now, and were not at the start.
    pub fn appeared(&self) -> Vec<PathBuf> {
        self.present().into_iter().map(|(file, _)| file).filter(|file| !self.found.contains(file)).collect()
    }

    /// Counts a policy among those that must not vanish.
    pub fn require(&mut self, file: PathBuf) {
        self.found.push(file);
    }

    /// Reads the policy as it is now, with the descriptions of the host's tools as a layer.
    pub fn load(&self) -> Result<Layers> {
        self.load_over(self.host.tools())
    }

    /// The same, on top of other layers than that.
    pub fn load_over(&self, mut base: PolicyBuilder) -> Result<Layers> {
        if self.is_for_mending {
            return Ok(Layers { policy: mending::policy(base, &self.named_files())?, files: Vec::new() });
        }
        if let Some(file) = self.vanished() {
            bail!("the policy {} has gone since the session began; restore it, or start a new session", file.display());
        }
        for Layer { name, untrusted } in &self.given {
            base = if *untrusted { base.untrusted_layer(name) } else { base.layer(name) };
        }
        layers::load(base, &self.present())
    }

    pub fn policy(&self) -> Result<Policy> {
        Ok(self.load()?.policy)
    }

    pub fn context(&self) -> Result<Context> {
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let mut protected = protected::files(self.host, &self.workspace)?;
        for file in self.project.iter().chain(&self.personal) {
            if !protected.contains(file) {
                protected.push(file.clone());
            }
        }
        Ok(Context {
            workspace: Some(text(&self.workspace)),
            protected: protected.iter().map(text).collect(),
            labels: serde_json::from_value(json!(self))?,
            match_retries: true,
            tools_only: true,
            ..Context::default()
        })
    }

    /// Starts the session, or joins it if another process has just done so.
    pub fn start(&self, policy: &Policy, store: Arc<dyn Store>, id: String) -> Result<Session> {
        Ok(policy.stored_session(store, Context { id: Some(id), ..self.context()? })?)
    }

    /// What a person who sets this up should know.
    pub fn notices(&self, layers: &Layers) -> Result<Vec<String>> {
        let mut notices = self.host.unenforced(&layers.policy)?;
        if !self.has_policy() {
            notices.push("No policy was found, so no rules apply. Run `toolgate init`.".into());
        }
        notices.extend(layers.files.iter().filter_map(PolicyFile::distrust));
        Ok(notices)
    }
}

/// Where the nearest personal file is, or would be if this checkout had its own.
fn nearest_personal(folder: &Path) -> Option<PathBuf> {
    let mut candidates = folder.ancestors().map(|folder| folder.join(places::PERSONAL_POLICY));
    candidates.find(|file| places::is_there(&personal_policy(file)))
}

/// Git does not bring a personal file into a new worktree, so the main checkout's holds there.
pub fn personal_policy(project: &Path) -> PathBuf {
    let own = project.with_file_name(places::PERSONAL_POLICY);
    if places::is_there(&own) { own } else { checkout::in_main_checkout(&own) }
}
