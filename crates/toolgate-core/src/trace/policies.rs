//! The policies under which a log's lines can be judged again: the reader's own, and those from a store.

use std::rc::Rc;

use hashbrown::HashMap;
use toolgate_decider::Policy;
use toolgate_decider::fleet::CompiledPolicies;
use toolgate_protocol::SharedRecord;

pub struct Policies {
    pub given: Rc<Policy>,
    /// By the digest that each has in this release, which a changed shipped set makes another than its record's name.
    records: HashMap<String, SharedRecord>,
    compiled: CompiledPolicies,
}

impl Policies {
    pub fn new(given: Rc<Policy>) -> Self {
        Self { given, records: HashMap::new(), compiled: CompiledPolicies::default() }
    }

    /// One that does not load is left out, and its lines count as those of another policy.
    pub fn add(&mut self, record: SharedRecord) {
        if let Ok(policy) = self.compiled.compile(&record.name, &record.value) {
            self.records.insert(policy.digest.to_string(), record);
        }
    }

    pub fn find(&self, digest: &str) -> Option<Rc<Policy>> {
        if digest.parse() == Ok(self.given.digest) {
            return Some(self.given.clone());
        }
        let SharedRecord { name, value, .. } = self.records.get(digest)?;
        self.compiled.get(name).or_else(|| self.compiled.compile(name, value).ok())
    }
}
