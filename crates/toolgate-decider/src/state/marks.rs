//! The state of a policy's marks: a flag for each [`Watch`].

use serde::{Deserialize, Serialize};

use super::open_call::OpenCall;
use super::table::Table;
use crate::policy::Policy;
use crate::policy::marks::{Side, Watch};

/// Raised flags outlive their marks, in case a later policy has them again, until there are this many.
const MAX_FLAGS: usize = 4096;

/// By each watch's key: its layer, a line break, its side and its mark.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Marks(Table<String, Flag>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flag {
    pub is_raised: bool,
    /// The serial of the call that last raised it. A change shows that another call came between.
    pub by: u64,
}

/// A flag that a call has touched, as it was at that moment.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    pub key: String,
    pub flag: Flag,
}

impl Marks {
    pub fn flag(&self, watch: &Watch) -> Flag {
        self.0.get(&watch.key).copied().unwrap_or(Flag { is_raised: watch.side == Side::Unproven, by: 0 })
    }

    /// The flag as `call` finds it. When it is judged again, its own doing is not held against it.
    pub fn is_raised(&self, watch: &Watch, call: &OpenCall) -> bool {
        let flag = self.flag(watch);
        if let Some(own) = &call.reservation
            && own.serial == flag.by
            && let Some((_, before)) = own.raised.iter().find(|(_, before)| before.key == watch.key)
        {
            return before.flag.is_raised;
        }
        flag.is_raised
    }

    pub fn raise(&mut self, key: &str, by: u64) {
        self.0.insert(key.into(), Flag { is_raised: true, by });
    }

    /// Puts a flag back as it was, unless another call has raised it since.
    pub fn undo(&mut self, before: &Touched, by: u64) {
        if let Some(flag) = self.0.get_mut(&before.key).filter(|flag| flag.by == by) {
            *flag = before.flag;
        }
    }

    /// Lowers a flag, unless a call has raised it since the one that proves it began.
    pub fn lower(&mut self, seen: &Touched) {
        let mut flag = self.0.get(&seen.key).copied().unwrap_or(seen.flag);
        if flag.by == seen.flag.by {
            flag.is_raised = false;
        }
        self.0.insert(seen.key.clone(), flag);
    }

    /// Raises the flag that says a mark may be set, in every layer and in those of later policies.
    pub fn raise_by_name(&mut self, mark: &str, by: u64, policy: &Policy) {
        self.raise(&Side::Seen.key("", mark), by);
        for watch in policy.watches.iter().filter(|watch| watch.side == Side::Seen && watch.mark == mark) {
            self.raise(&watch.key, by);
        }
        self.adopt(policy);
    }

    /// The names of the marks that are set, with those that only another policy has.
    pub fn set<'a>(&'a self, policy: &'a Policy) -> impl Iterator<Item = &'a str> {
        let is_set = |watch: &&Watch| self.flag(watch).is_raised == (watch.side == Side::Seen);
        let is_watched = |mark: &str| policy.watches.iter().any(|watch| watch.mark == mark);
        let raised = self.0.iter().filter(|(_, flag)| flag.is_raised);
        let kept = raised.filter_map(|(key, _)| Side::Seen.mark_of(key)).filter(move |mark| !is_watched(mark));
        policy.watches.iter().filter(is_set).map(|watch| watch.mark.as_str()).chain(kept)
    }

    /// Goes on under another policy.
    ///
    /// A raised flag that it lacks is kept, and passes once to its marks of the same name in other
    /// layers. A lowered one goes: nothing watches now for what would spoil its proof.
    pub fn adopt(&mut self, policy: &Policy) {
        let mut orphans = Vec::new();
        for (key, &flag) in self.0.in_order() {
            if !policy.watches.iter().any(|watch| watch.key == *key) {
                orphans.push((key.clone(), flag));
            }
        }
        for (key, _) in &orphans {
            self.0.remove(key);
        }
        for (key, flag) in orphans.into_iter().filter(|(_, flag)| flag.is_raised) {
            for heir in policy.watches.iter().filter(|watch| watch.side.mark_of(&key) == Some(&watch.mark)) {
                if self.flag(heir).by < flag.by {
                    self.0.insert(heir.key.clone(), flag);
                }
            }
            if self.0.len() < MAX_FLAGS {
                self.0.insert(key, flag);
            }
        }
    }
}
