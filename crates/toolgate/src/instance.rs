//! One running copy of the module, shared by everything that has a handle in it. A trap ends it for
//! good, so a handle can never be mistaken for one of its successor's.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use toolgate_protocol::json::RawJson;
use toolgate_protocol::{self as protocol, ErrorCode, Failure, Handle, Request};

use crate::abi::Abi;
use crate::system::lock;
use crate::{Error, Result, Trap, runtime};

/// Room for a hundred thousand idle sessions and the largest event. Only what is used is committed.
pub const DEFAULT_MEMORY_LIMIT: u32 = 1 << 30;
/// The target that takes requests, where any other is a session.
pub const REQUESTS: Handle = 0;

/// Sends any request that needs no handle, to an instance of its own.
///
/// # Errors
/// Whatever the module answers with.
pub fn request<T: DeserializeOwned>(request: &Request) -> Result<T> {
    Instance::new(DEFAULT_MEMORY_LIMIT)?.request(request)
}

pub struct Instance(Mutex<Running>);

struct Running {
    abi: Result<Abi, Arc<Trap>>,
    /// The open sessions and their ids, to say which a trap took.
    sessions: BTreeMap<Handle, Option<String>>,
}

impl Instance {
    pub fn new(memory: u32) -> Result<Arc<Self>> {
        let abi = Abi::new(runtime::linked()?, memory).map_err(runtime::failed)?;
        let instance = Self(Mutex::new(Running { abi: Ok(abi), sessions: BTreeMap::new() }));
        instance.request::<IgnoredAny>(&Request::Configure { memory })?;
        Ok(Arc::new(instance))
    }

    /// Lets `read` see the answer where it lies, in the module's memory.
    pub fn call<T>(&self, target: Handle, input: &[u8], read: impl FnOnce(&str) -> T) -> Result<T> {
        let mut state = lock(&self.0);
        let abi = state.abi.as_mut().map_err(|trap| Error::Trap(Arc::clone(trap)))?;
        let cause = match abi.call(target, input) {
            Ok(Some(answer)) => return Ok(read(answer)),
            Ok(None) => {
                let message = format!("The module has no room for {} bytes of input.", input.len());
                return Err(Error::Request(protocol::Error::new(ErrorCode::OutOfMemory, message)));
            }
            Err(cause) => format!("{cause:#}"),
        };
        let sessions = std::mem::take(&mut state.sessions);
        let lost = sessions.len();
        let trap = Arc::new(Trap { cause, lost, lost_ids: sessions.into_values().flatten().collect() });
        state.abi = Err(Arc::clone(&trap));
        drop(state);
        tracing::error!(cause = trap.cause, lost, lost_ids = ?trap.lost_ids, "the module trapped");
        Err(Error::Trap(trap))
    }

    pub fn request<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        self.call(REQUESTS, to_json(request)?.as_bytes(), read_reply)?
    }

    /// Sends a request that is answered with a handle.
    pub fn open(self: &Arc<Self>, request: &Request) -> Result<Owned> {
        Ok(Owned { handle: self.request(request)?, instance: Arc::clone(self) })
    }

    pub fn has_trapped(&self) -> bool {
        lock(&self.0).abi.is_err()
    }
}

/// A handle that is closed when it is dropped.
pub struct Owned {
    pub instance: Arc<Instance>,
    pub handle: Handle,
}

impl Owned {
    /// Counts this as a session that a trap would lose.
    pub fn track(&self, id: Option<String>) {
        lock(&self.instance.0).sessions.insert(self.handle, id);
    }

    pub fn request<T: DeserializeOwned>(&self, about: impl FnOnce(Handle) -> Request) -> Result<T> {
        self.instance.request(&about(self.handle))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // The instance ends with its last handle, which frees everything at once.
        if Arc::strong_count(&self.instance) == 1 {
            return;
        }
        lock(&self.instance.0).sessions.remove(&self.handle);
        // This fails only after a trap, which has freed everything.
        let _ = self.request::<IgnoredAny>(|handle| Request::Close { handle });
    }
}

pub fn read_reply<T: DeserializeOwned>(reply: &str) -> Result<T> {
    if reply.starts_with(r#"{"error":"#) {
        let Failure { error } = serde_json::from_str(reply).map_err(Error::unreadable)?;
        return Err(Error::of_request(error));
    }
    serde_json::from_str(reply).map_err(Error::unreadable)
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::bad_argument(error.to_string()))
}

pub fn raw(value: &impl Serialize) -> Result<RawJson> {
    RawJson::of(value).map_err(|error| Error::bad_argument(error.to_string()))
}
