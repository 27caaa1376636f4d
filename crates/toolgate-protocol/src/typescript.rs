//! The TypeScript declarations of the protocol.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use ts_rs::{Config, TS, TypeVisitor};

use crate::json::MAX_DEPTH;
use crate::{
    ALIAS_FACT, Answer, Event, Failure, MAX_ENCODED_POLICY_BYTES, MAX_EVENT_BYTES, MAX_OUTPUT_BYTES,
    MAX_PENDING_REQUESTS, Reply, Request,
};

/// One module that exports every type of the protocol.
pub fn declarations() -> String {
    let config = Config::new().with_large_int("number");
    let mut types = Collector { config, seen: BTreeSet::new(), declarations: BTreeMap::new() };
    types.visit::<Event>();
    types.visit::<Answer>();
    types.visit::<Failure>();
    types.visit::<Request>();
    types.visit::<Reply>();
    let header = format!(
        "// Generated from the Rust types of toolgate-protocol.\n\n\
         export const ALIAS_FACT = '{ALIAS_FACT}';\n\
         export const MAX_EVENT_BYTES = {MAX_EVENT_BYTES};\n\
         export const MAX_DEPTH = {MAX_DEPTH};\n\
         export const MAX_ENCODED_POLICY_BYTES = {MAX_ENCODED_POLICY_BYTES};\n\
         export const MAX_OUTPUT_BYTES = {MAX_OUTPUT_BYTES};\n\
         export const MAX_PENDING_REQUESTS = {MAX_PENDING_REQUESTS};\n\n"
    );
    types.declarations.into_values().fold(header, |module, declaration| module + &declaration)
}

struct Collector {
    config: Config,
    seen: BTreeSet<TypeId>,
    declarations: BTreeMap<String, String>,
}

impl TypeVisitor for Collector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only named types have a file of their own; primitives and containers are written in place.
        if T::output_path().is_some() && self.seen.insert(TypeId::of::<T>()) {
            let declaration = format!("{}export {}\n\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.declarations.insert(T::ident(&self.config), declaration);
            T::visit_dependencies(self);
        }
    }
}
