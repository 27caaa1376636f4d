//! What the host knows and the module cannot: the time, the platform, and fresh ids.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use toolgate_protocol::{Machine, System};
use uuid::Uuid;

pub const SYSTEM: System = if cfg!(windows) {
    System::Windows
} else if cfg!(target_os = "macos") {
    System::Macos
} else {
    System::Unix
};

/// Milliseconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

/// An id that no other process will pick.
pub fn fresh_id() -> String {
    Uuid::new_v4().simple().to_string()
}

/// What this process knows, and the files that an agent must not change unasked.
pub fn machine<'a>(protect: impl Iterator<Item = &'a PathBuf>) -> Machine {
    let mut machine = Machine::default();
    machine.cwd = std::env::current_dir().ok().as_deref().map(text);
    machine.home = std::env::home_dir().as_deref().map(text);
    machine.protect = protect.map(|file| text(std::path::absolute(file).as_ref().unwrap_or(file))).collect();
    machine
}

pub fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// Makes a file's folder, and returns options that create the file. Both are for their owner alone.
pub fn private(file: &Path) -> io::Result<OpenOptions> {
    let (mut folder, mut options) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    folder.recursive(true).create(file.parent().unwrap_or(Path::new("")))?;
    options.create(true).append(true);
    Ok(options)
}

/// No lock here guards anything that a panic could leave half changed.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does work that may block on a thread that is meant for that, whatever the async runtime.
pub async fn unblock<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let span = tracing::Span::current();
    blocking::unblock(move || span.in_scope(work)).await
}
