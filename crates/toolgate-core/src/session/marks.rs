//! The state of a policy's marks: a flag for each [`Watch`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Open;
use crate::Policy;
use crate::policy::rules::{Side, Watch};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Marks(BTreeMap<String, Flag>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub is_raised: bool,
    /// The serial of the call that last raised it. A change shows that another call came between.
    pub by: u64,
}

/// A flag that a call has touched, as it was at that moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Touched {
    pub key: String,
    pub flag: Flag,
}

impl Marks {
    pub fn flag(&self, watch: &Watch) -> Flag {
        self.0.get(&watch.key).copied().unwrap_or(Flag { is_raised: watch.side == Side::Unproven, by: 0 })
    }

    /// The flag as `call` finds it. When it is judged again, its own doing is not held against it.
    pub fn is_raised(&self, watch: &Watch, call: &Open) -> bool {
        let flag = self.flag(watch);
        let mut own = call.hold.iter().filter(|hold| hold.serial == flag.by).flat_map(|hold| &hold.raised);
        own.find(|(_, before)| before.key == watch.key).map_or(flag, |(_, before)| before.flag).is_raised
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
        let flag = self.0.entry(seen.key.clone()).or_insert(seen.flag);
        flag.is_raised &= flag.by != seen.flag.by;
    }

    /// The names of the marks that are set.
    pub fn set<'a>(&self, policy: &'a Policy) -> impl Iterator<Item = &'a str> {
        policy.watches.iter().filter(|it| self.flag(it).is_raised == (it.side == Side::Seen)).map(|it| it.mark.as_str())
    }

    /// Goes on under another policy. A raised flag whose layer is gone passes to the marks of the same name.
    pub fn adopt(&mut self, policy: &Policy) {
        let name = |key: &str| key.split_once('\n').map(|(_, name)| name.to_owned());
        let is_orphan = |key: &String, _: &mut Flag| policy.watches.iter().all(|watch| watch.key != *key);
        let orphans: Vec<_> = self.0.extract_if(.., is_orphan).filter(|(_, flag)| flag.is_raised).collect();
        for (key, flag) in orphans {
            let heirs = policy.watches.iter().filter(|watch| name(&watch.key) == name(&key));
            self.0.extend(heirs.map(|watch| (watch.key.clone(), flag)));
        }
    }
}
