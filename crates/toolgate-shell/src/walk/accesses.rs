//! From a word that names a file to the accesses that it comes to.

use super::{Dirs, ITEM_COST, Walker};
use crate::command::Depth;
use crate::text::{self, Arg};
use crate::{Access, AccessKind, Target, path};

impl Walker<'_> {
    /// Adds the accesses that a path names from each of `dirs`.
    pub fn add_accesses(
        &mut self,
        kind: AccessKind,
        path: &Arg,
        depth: Depth,
        dirs: &Dirs,
        accesses: &mut Vec<Access>,
    ) {
        let recursive = depth == Depth::Recursive;
        let may_be_link = !self.link_free.holds(&path.text, dirs);
        let unmatched = text::unmatched(&path.text);
        let reaches_parent = recursive && path::may_be_parent(text::base_name(&path.text));
        let parent = reaches_parent.then(|| path::join(path::parent(&path.text), ".."));
        let start = accesses.len();
        for text in [Some(&*path.text), unmatched.as_deref(), parent.as_deref()] {
            let Some(text) = text else { continue };
            // The parent is reached besides the others, not in place of them.
            let first = if Some(text) == parent.as_deref() { accesses.len() } else { start };
            for dir in dirs.iter() {
                let cost = ITEM_COST + dir.len() + text.len().min(path::MAX_PATH);
                let target = if self.spend(cost) { path::target(dir, text) } else { Target::Unknown };
                if accesses.iter().skip(start).any(|access| access.target == target) {
                    continue;
                }
                let mut access = Access::new(kind, target, path.span.clone());
                access.recursive = recursive;
                access.is_alternative = accesses.len() > first;
                access.may_be_link = may_be_link;
                if self.placements.is_empty() || access.target == Target::Unknown {
                    accesses.push(access);
                } else {
                    accesses.append(&mut self.after_placements(access, path::join(dir, text)));
                }
            }
        }
    }
}
