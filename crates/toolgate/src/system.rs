//! What the host knows and the module cannot: the time, the platform, and fresh ids.

use std::fs::{DirBuilder, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use toolgate_protocol::{Context, Platform};
use uuid::Uuid;

/// Milliseconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

/// An id that no other process will pick.
pub fn fresh_id() -> String {
    Uuid::new_v4().simple().to_string()
}

/// Completes a context with this machine's facts, and protects `files`.
pub fn complete(mut context: Context, files: impl IntoIterator<Item = PathBuf>) -> Context {
    let native = if cfg!(windows) { Platform::Windows } else { Platform::Posix };
    if *context.platform.get_or_insert(native) != native {
        return context;
    }
    if cfg!(target_os = "macos") {
        context.case_sensitive.get_or_insert(false);
    }
    context.home = context.home.or_else(|| std::env::home_dir().as_deref().map(text));
    // A call's paths are judged with their links followed, so these must be too.
    for folder in [&mut context.workspace, &mut context.cwd, &mut context.home].into_iter().flatten() {
        *folder = text(&crate::links::real(Path::new(folder)));
    }
    for file in files {
        let named = std::path::absolute(&file).unwrap_or(file);
        for name in [text(&named), text(&crate::links::real(&named))] {
            if !context.protected.contains(&name) {
                context.protected.push(name);
            }
        }
    }
    context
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
