//! A session whose state lives in the module.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock};

use crate::instance::Owned;
use crate::{Error, Result, system};

pub struct InMemory {
    pub state: Owned,
    id: Mutex<Option<String>>,
    log: OnceLock<Mutex<LogFile>>,
    /// The host has put the real time on an event. Until then the session's clock may be virtual.
    is_clocked: AtomicBool,
}

pub struct LogFile {
    path: PathBuf,
    file: File,
}

impl InMemory {
    pub fn new(state: Owned) -> Self {
        Self { state, id: Mutex::new(None), log: OnceLock::new(), is_clocked: AtomicBool::new(false) }
    }

    /// Notes the id that it was started with.
    pub fn name(&self, id: Option<String>) {
        system::lock(&self.id).clone_from(&id);
        self.state.track(id);
    }

    pub fn id(&self) -> Option<String> {
        system::lock(&self.id).clone()
    }

    pub fn log_to(&self, path: &Path) -> Result<()> {
        let file = system::private(path).and_then(|options| options.open(path));
        let log = LogFile { path: path.into(), file: file.map_err(|error| cannot_write(path, &error))? };
        self.log.set(Mutex::new(log)).map_err(|_| Error::bad_argument("The session has a log already."))
    }

    pub fn has_log(&self) -> bool {
        self.log.get().is_some()
    }

    pub fn lock_log(&self) -> Option<MutexGuard<'_, LogFile>> {
        self.log.get().map(system::lock)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.lock_log().iter().map(|log| log.path.clone()).collect()
    }

    pub fn use_clock(&self) {
        self.is_clocked.store(true, Relaxed);
    }

    pub fn now(&self) -> Option<u64> {
        self.is_clocked.load(Relaxed).then(system::now)
    }
}

impl LogFile {
    pub fn append(&mut self, line: String) -> Result<()> {
        self.file.write_all((line + "\n").as_bytes()).map_err(|error| cannot_write(&self.path, &error))
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::Store(format!("the audit log {} cannot be written: {error}", path.display()).into())
}
