//! `mkdir -p` and `rmdir -p`, which also make or remove the folders on the way.

use super::CommandAnalyser;
use crate::AccessKind::{Delete, Write};
use crate::path::is_entry;
use crate::text::{self, Arg};

impl CommandAnalyser<'_, '_> {
    #[inline(never)]
    pub(super) fn folders(&mut self) {
        self.by_roles();
        let call = self.call;
        if !call.has("-p") {
            return;
        }
        for path in call.args() {
            if &*call.program == "rmdir" { self.remove_parents(path) } else { self.make_parents(path) }
        }
    }

    /// `a/../b` makes `a` too. Other parents need no word, since a rule on a folder meets all that lies in it.
    pub(super) fn make_parents(&mut self, path: &Arg) {
        for (folder, rest) in parents(&path.text) {
            if rest.split('/').find(|segment| !matches!(*segment, "" | ".")) == Some("..") && !self.walker.is_spent() {
                self.touch(Write, &path.with(folder));
            }
        }
    }

    fn remove_parents(&mut self, path: &Arg) {
        for (folder, _) in parents(&path.text) {
            if !self.walker.is_spent() {
                self.touch(Delete, &path.with(folder));
            }
        }
    }
}

/// Each folder that a path names on its way, with the rest of the path.
fn parents(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let path = if path.len() > crate::path::MAX_PATH { "" } else { path.trim_end_matches('/') };
    let cuts = path.match_indices('/').map(|(at, _)| path.split_at(at));
    cuts.filter(|(folder, _)| is_entry(text::base_name(folder)))
}
