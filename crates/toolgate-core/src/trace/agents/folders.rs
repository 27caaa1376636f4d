//! Works out where a logged session ran.

use toolgate_protocol::{Context, Platform};

use crate::trace::messages::unless_empty;

/// The folders in a home folder where agents keep their logs.
const LOG_FOLDERS: [&str; 3] = ["/.claude/", "/.codex/", "/.gemini/"];

/// No log names the home folder. But a session mostly begins below it, and its `file` lies below it until it is moved.
pub fn context(id: &str, workspace: &str, file: &str) -> Box<Context> {
    let is_windows = workspace.get(1..2) == Some(":");
    let separator = if is_windows { "\\" } else { "/" };
    let home = match Vec::from_iter(workspace.split(separator).take(3)).as_slice() {
        home @ [_, "home" | "Users", _] => Some(home.join(separator)),
        ["", "root", ..] => Some("/root".into()),
        _ if file.starts_with('/') => LOG_FOLDERS.iter().find_map(|it| unless_empty(file.split_once(it)?.0)),
        _ => None,
    };
    let platform = is_windows.then_some(Platform::Windows);
    Box::new(Context { id: unless_empty(id), workspace: unless_empty(workspace), home, platform, ..Context::default() })
}
