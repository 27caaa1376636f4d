//! The folders from which a server may read a relative path.
//!
//! The reference filesystem server begins with the folders on its command line, and swaps them for
//! the client's roots. Another server may ignore both, so a call is judged from each, and the
//! strictest reading stands.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::Value;
use toolgate::protocol::Workspace;
use toolgate::{Call, Code, Decision, Session, Verdict};
use url::Url;

use crate::gate::places;

pub struct Roots {
    workspace: PathBuf,
    current: Vec<PathBuf>,
    /// The server takes a moment to swap, so these count until it has answered another call.
    former: Vec<PathBuf>,
    /// The client's roots that the session has been told of.
    covered: Vec<PathBuf>,
}

impl Roots {
    pub fn new(workspace: PathBuf, command: &[OsString]) -> Self {
        // Folders before the reference server's name are its runner's, as in `npx --prefix tools`.
        let server = command.iter().position(|word| word.to_string_lossy().contains("filesystem"));
        let arguments = command.iter().skip(server.unwrap_or(0) + 1);
        let current = arguments.filter_map(|word| folder(word.to_str()?)).collect();
        Self { covered: vec![workspace.clone()], workspace, current, former: Vec::new() }
    }

    /// Takes the roots in a client's answer, if it has any, and tells whether they are new.
    pub fn learn(&mut self, answer: &Value) -> bool {
        let Some(Value::Array(roots)) = answer.get("roots") else { return false };
        let roots: Vec<_> = roots.iter().filter_map(|root| folder(root.get("uri")?.as_str()?)).collect();
        if roots.is_empty() || roots == self.current {
            return false;
        }
        let before = std::mem::replace(&mut self.current, roots);
        self.former.extend(before.into_iter().take(1));
        true
    }

    pub fn forget_former(&mut self) {
        self.former.clear();
    }

    /// The call with the working directory from which it fares worst.
    pub fn place(&mut self, session: &Session, call: Call) -> toolgate::Result<Call> {
        for root in &self.current {
            if !self.covered.contains(root) {
                session.report(Workspace::new(root.to_string_lossy()))?;
                self.covered.push(root.clone());
            }
        }
        // The server turns to a later root only for a path that leads out of the first.
        let may_leave = Value::Object(call.args.clone()).to_string().contains("..");
        let roots = self.current.iter().take(if may_leave { usize::MAX } else { 1 }).chain(&self.former);
        let others: Vec<_> = roots.filter(|root| **root != self.workspace).collect();
        if others.is_empty() {
            return Ok(call);
        }

        let from_workspace = session.explain(call.clone())?;
        let mut worst = call.clone();
        let mut strictest = strictness(&from_workspace.decision);
        // The first root comes last and wins a tie, since limits and marks should count the likeliest file.
        for root in others.into_iter().rev() {
            let moved = Call { cwd: Some(root.to_string_lossy().into()), ..call.clone() };
            let from_root = session.explain(moved.clone())?;
            if from_root.effects != from_workspace.effects && strictness(&from_root.decision) >= strictest {
                worst = moved;
                strictest = strictness(&from_root.decision);
            }
        }
        Ok(worst)
    }
}

/// A reading that has been approved keeps its rank, so that the retry of a call meets its approval.
fn strictness(decision: &Decision) -> (Verdict, bool) {
    let verdict = if decision.code == Code::Approved { Verdict::Ask } else { decision.decision };
    (verdict, decision.role.is_some())
}

/// The folder that a root or an argument names, if there is one. The server skips all others too.
fn folder(text: &str) -> Option<PathBuf> {
    let path = if text.starts_with("file://") { Url::parse(text).ok()?.to_file_path().ok()? } else { text.into() };
    let path = match Path::new(&path).strip_prefix("~") {
        Ok(rest) => places::home().ok()?.join(rest),
        Err(_) => path,
    };
    places::real(&path).ok().filter(|folder| folder.is_dir())
}
