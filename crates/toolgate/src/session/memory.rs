//! A session whose state lives in the module.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use toolgate_protocol::{Recorded, Request};

use crate::instance::Owned;
use crate::{Error, Result, system};

pub struct InMemory {
    pub state: Owned,
    log: OnceLock<Log>,
    /// The host has put the real time on an event. Until then the session's clock may be virtual.
    clocked: AtomicBool,
}

struct Log {
    path: PathBuf,
    file: Mutex<File>,
}

impl InMemory {
    pub fn new(state: Owned) -> Self {
        Self { state, log: OnceLock::new(), clocked: AtomicBool::new(false) }
    }

    pub fn log_to(&self, path: &Path) -> Result<()> {
        let file = system::private(path).and_then(|options| options.open(path));
        let file = Mutex::new(file.map_err(|error| failed(path, &error))?);
        let log = Log { path: path.into(), file };
        self.log.set(log).map_err(|_| Error::bad_argument("The session has a log already."))
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.log.get().iter().map(|log| log.path.clone()).collect()
    }

    pub fn use_clock(&self) {
        self.clocked.store(true, Relaxed);
    }

    pub fn now(&self) -> Option<u64> {
        self.clocked.load(Relaxed).then(system::now)
    }

    pub fn exchange<T>(&self, event: &str, read: impl FnOnce(&str) -> T) -> Result<T> {
        let Some(log) = self.log.get() else {
            return self.state.instance.call(self.state.handle, event.as_bytes(), read);
        };
        // The file is held while the module decides, so that its lines are in the chain's order.
        let mut file = system::lock(&log.file);
        let Recorded { answer, entry } =
            self.state.request(|session| Request::Record { session, event: event.into() })?;
        if let Some(entry) = entry {
            file.write_all((entry.line + "\n").as_bytes()).map_err(|error| failed(&log.path, &error))?;
        }
        Ok(read(&answer))
    }
}

fn failed(path: &Path, error: &io::Error) -> Error {
    Error::Store(format!("the audit log {} cannot be written: {error}", path.display()).into())
}
