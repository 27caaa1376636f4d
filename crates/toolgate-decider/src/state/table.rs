//! The map of a session's state.

use std::hash::Hash;
use std::ops::{Deref, DerefMut};

use hashbrown::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::sort::sort_by;

/// A hash map that is stored in the order of its keys, so that a snapshot has the same bytes everywhere.
/// A `BTreeMap` would do that too, at 8 kB of the module for each type of value.
#[derive(Clone, Debug)]
pub struct Table<K, V>(HashMap<K, V>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K, V> Deref for Table<K, V> {
    type Target = HashMap<K, V>;

    fn deref(&self) -> &HashMap<K, V> {
        &self.0
    }
}

impl<K, V> DerefMut for Table<K, V> {
    fn deref_mut(&mut self) -> &mut HashMap<K, V> {
        &mut self.0
    }
}

impl<K: Ord, V> Table<K, V> {
    pub fn has_none(&self) -> bool {
        self.0.is_empty()
    }

    pub fn in_order(&self) -> Vec<(&K, &V)> {
        let mut entries = Vec::from_iter(&self.0);
        sort_by(&mut entries, |a, b| a.0.cmp(b.0));
        entries
    }
}

impl<K: Ord + Serialize, V: Serialize> Serialize for Table<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.in_order())
    }
}

impl<'de, K: Eq + Hash + Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Table<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        HashMap::deserialize(deserializer).map(Self)
    }
}
