use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use toolgate_protocol::{
    Context, CounterStatus, GuardQuery, GuardResult, Handle, HookSettings, LayerFile, Loaded, PolicySource, Profile,
    Request, ShellTool, TestReport,
};

use crate::builder::MissingFiles;
use crate::instance::{Instance, Owned};
use crate::store::Store;
use crate::system::{self, lock};
use crate::{Error, PolicyBuilder, Result, Session};

/// A compiled policy, with an instance of the module to itself. Clones share both.
///
/// Its sessions take turns in that instance. To decide on several cores at once, load it on each.
#[derive(Clone)]
pub struct Policy(Arc<Shared>);

struct Shared {
    builder: PolicyBuilder,
    profile: Profile,
    shell: Option<ShellTool>,
    /// Replaced after a trap.
    compiled: Mutex<Arc<Owned>>,
}

impl Policy {
    /// Loads YAML or JSON text, or a built-in profile by its name. It reads no files.
    ///
    /// # Errors
    /// [`Error::Policy`], with each fault's line and column and a hint.
    pub fn from_text(text: &str) -> Result<Self> {
        Self::from_source(PolicySource::from_text(text))
    }

    /// Loads a file, and those that it extends. A built-in's name gives that profile.
    ///
    /// # Errors
    /// [`Error::Policy`] if a file is faulty or cannot be read.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::builder().layer(path).load()
    }

    /// Loads a profile that is already parsed.
    ///
    /// # Errors
    /// [`Error::Policy`], with places in the value as pretty-printed JSON.
    pub fn from_value(profile: &serde_json::Value) -> Result<Self> {
        Self::from_text(&format!("{profile:#}"))
    }

    /// Loads layers whose texts are all given. It reads no files.
    ///
    /// # Errors
    /// [`Error::Policy`] if a text is faulty or missing.
    pub fn from_source(source: PolicySource) -> Result<Self> {
        PolicyBuilder { source, ..PolicyBuilder::new(MissingFiles::AreErrors) }.load()
    }

    /// Begins a policy of several layers, or one with a memory limit of its own.
    pub fn builder() -> PolicyBuilder {
        PolicyBuilder::new(MissingFiles::AreRead)
    }

    /// Its settings, with everything that it extends and layers worked in.
    pub fn profile(&self) -> &Profile {
        &self.0.profile
    }

    /// The first tool that it describes as a shell, for trying a command line.
    pub fn shell(&self) -> Option<&ShellTool> {
        self.0.shell.as_ref()
    }

    /// The texts that it was loaded from.
    pub fn source(&self) -> &PolicySource {
        &self.0.builder.source
    }

    /// Starts a session in memory. See [`Session::start`] for what is added to the context.
    ///
    /// # Errors
    /// If the context is faulty, or the module's memory is full.
    pub fn session(&self, context: Context) -> Result<Session> {
        let session = self.open()?;
        session.start(context)?;
        Ok(session)
    }

    /// Opens a session in memory and sends it nothing, as a replay needs.
    ///
    /// # Errors
    /// If the module's memory is full.
    pub fn open(&self) -> Result<Session> {
        Ok(Session::in_memory(self, self.open_state(None)?, None))
    }

    /// Opens a session in memory from a [snapshot](Session::snapshot), made by any host.
    ///
    /// # Errors
    /// [`Error::Request`] if the snapshot is corrupt, or from a newer release.
    pub fn restore(&self, snapshot: &str) -> Result<Session> {
        let state = self.open_state(Some(snapshot.into()))?;
        let status: toolgate_protocol::Status = state.request(|session| Request::Status { session, at: None })?;
        Ok(Session::in_memory(self, state, status.id))
    }

    /// Starts a session in a store, or resumes the one that has the context's `id`.
    ///
    /// # Errors
    /// If the context is faulty, or the store fails.
    pub fn stored_session(&self, store: Arc<dyn Store>, mut context: Context) -> Result<Session> {
        let id = context.id.get_or_insert_with(system::fresh_id).clone();
        let session = Session::stored(self, store, id);
        session.start(context)?;
        Ok(session)
    }

    /// Takes up a session that is in a store already, as an approver does. If it last ran under another policy, that
    /// is logged as a warning. [`Fleet::resume`](crate::Fleet::resume) needs no policy, and is always right.
    ///
    /// # Errors
    /// If the store has no such session, or fails.
    pub fn resume(&self, store: Arc<dyn Store>, id: &str) -> Result<Session> {
        let session = Session::stored(self, store, id.into());
        session.join()?;
        Ok(session)
    }

    /// For a caller that knows the session to be there. [`resume`](Self::resume) reads all of it, with each request
    /// that waits, which a hook cannot afford before every call.
    #[doc(hidden)]
    pub fn resume_unread(&self, store: Arc<dyn Store>, id: &str) -> Session {
        Session::stored(self, store, id.into())
    }

    /// [`stored_session`](Self::stored_session), without blocking on the store.
    ///
    /// # Errors
    /// The same.
    pub async fn stored_session_async(&self, store: Arc<dyn Store>, context: Context) -> Result<Session> {
        let policy = self.clone();
        system::unblock(move || policy.stored_session(store, context)).await
    }

    /// [`resume`](Self::resume), without blocking on the store.
    ///
    /// # Errors
    /// The same.
    pub async fn resume_async(&self, store: Arc<dyn Store>, id: &str) -> Result<Session> {
        let (policy, id) = (self.clone(), id.to_owned());
        system::unblock(move || policy.resume(store, &id)).await
    }

    /// How the shared limits and budgets stand for a session with this context's `vars` and `labels`, with no need
    /// for there to be one. Those whose variable is not given are left out.
    ///
    /// # Errors
    /// If the store keeps no shared counters, or fails.
    pub fn usage(&self, store: Arc<dyn Store>, context: Context) -> Result<Vec<CounterStatus>> {
        Session::stored(self, store, String::new()).usage_for(context)
    }

    /// Asks the policy's guards alone, with no session.
    ///
    /// # Errors
    /// [`Error::Request`] if an amount in the query is negative or not a number.
    pub fn check_guard(&self, query: GuardQuery) -> Result<GuardResult> {
        let query = finite(query)?;
        self.request(|policy| Request::Guard { policy, query })
    }

    /// Those of these tools that are always denied, and so need not be offered to a model.
    ///
    /// # Errors
    /// Only if the module fails.
    pub fn hidden(&self, tools: Vec<String>, server: Option<&str>) -> Result<Vec<String>> {
        let server = server.map(Into::into);
        let flags: Vec<bool> = self.request(|policy| Request::Hidden { policy, server, tools: tools.clone() })?;
        Ok(tools.into_iter().zip(flags).filter_map(|(tool, is_hidden)| is_hidden.then_some(tool)).collect())
    }

    /// What its `hooks` key says, which is for the `toolgate` command.
    #[doc(hidden)]
    pub fn hook_settings(&self) -> Result<HookSettings> {
        self.request(|policy| Request::HookSettings { policy })
    }

    /// The files of each layer, the layer's own first.
    #[doc(hidden)]
    pub fn layer_files(&self) -> Result<Vec<Vec<LayerFile>>> {
        self.request(|policy| Request::LayerFiles { policy })
    }

    /// Runs the policy's own `tests`.
    ///
    /// # Errors
    /// Only if the module fails. A test that fails is in the reports.
    pub fn test(&self) -> Result<Vec<TestReport>> {
        self.request(|policy| Request::Test { policy })
    }

    /// Sends any request to this policy's instance, given the policy's handle.
    #[doc(hidden)]
    pub fn request<T: DeserializeOwned>(&self, about: impl FnOnce(Handle) -> Request) -> Result<T> {
        self.compiled()?.request(about)
    }

    pub(crate) fn new(builder: PolicyBuilder, instance: Arc<Instance>, loaded: Loaded) -> Self {
        let compiled = Mutex::new(Arc::new(Owned { instance, handle: loaded.policy }));
        Self(Arc::new(Shared { builder, profile: loaded.profile, shell: loaded.shell, compiled }))
    }

    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.0.builder.files
    }

    pub(crate) fn open_state(&self, snapshot: Option<String>) -> Result<Owned> {
        let compiled = self.compiled()?;
        let policy = compiled.handle;
        compiled.instance.open(&match snapshot {
            Some(snapshot) => Request::Restore { policy, snapshot },
            None => Request::Open { policy },
        })
    }

    pub(crate) fn compiled(&self) -> Result<Arc<Owned>> {
        let mut compiled = lock(&self.0.compiled);
        if compiled.instance.has_trapped() {
            let instance = Instance::new(self.0.builder.memory_limit)?;
            let loaded: Loaded = instance.request(&Request::Load(self.source().clone()))?;
            *compiled = Arc::new(Owned { instance, handle: loaded.policy });
        }
        Ok(Arc::clone(&compiled))
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Policy").field(self.profile()).finish()
    }
}

/// JSON would turn NaN or infinity into null, which means that nothing has been spent.
pub(crate) fn finite(query: GuardQuery) -> Result<GuardQuery> {
    match query.cost_so_far {
        Some(cost) if !cost.is_finite() => {
            Err(Error::bad_argument(format!("`cost_so_far` must be a finite number, not {cost}.")))
        }
        _ => Ok(query),
    }
}
