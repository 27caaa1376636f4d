//! The TypeScript declarations of the protocol.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use ts_rs::{Config, TS, TypeVisitor};

use crate::json::MAX_DEPTH;
use crate::{
    ALIAS_FACT, Answer, CHARS_PER_TOKEN, CONTEXT_FACT, Decision, Event, FLEET_RECORD, Failure, FleetState, GATE_FOLDER,
    MAX_ENCODED_POLICY_BYTES, MAX_EVENT_BYTES, MAX_OUTPUT_BYTES, MAX_PENDING_REQUESTS, POLICY_RECORD_PREFIX,
    PROFILES_RECORD, ROOT, Reply, Request, wording,
};

/// The keys that a decision has on the wire, and that the released struct cannot gain.
const FURTHER_DECISION_KEYS: &str = "{
/**
 * What to tell an end user. It shows nothing of the policy.
 *
 * The module gives one with every ask, deny and stop, and never with an allow.
 */
user_message?: string, }";

/// One module that exports every type of the protocol.
pub fn declarations() -> String {
    let config = Config::new().with_large_int("number");
    let mut types = Collector { config, seen: BTreeSet::new(), declarations: BTreeMap::new() };
    types.visit::<Event>();
    types.visit::<Answer>();
    types.visit::<Failure>();
    types.visit::<Request>();
    types.visit::<Reply>();
    types.visit::<FleetState>();
    let mut header = format!(
        "// Generated from the Rust types of toolgate-protocol.\n\n\
         export const ROOT = '{ROOT}';\n\
         export const GATE_FOLDER = '{GATE_FOLDER}';\n\
         export const DECIDED_EVENTS = ['turn', 'call', 'resolve', 'spawn'];\n\
         export const CHARS_PER_TOKEN = {CHARS_PER_TOKEN};\n\
         export const ALIAS_FACT = '{ALIAS_FACT}';\n\
         export const CONTEXT_FACT = '{CONTEXT_FACT}';\n\
         export const FLEET_RECORD = '{FLEET_RECORD}';\n\
         export const PROFILES_RECORD = '{PROFILES_RECORD}';\n\
         export const POLICY_RECORD_PREFIX = '{POLICY_RECORD_PREFIX}';\n\
         export const MAX_EVENT_BYTES = {MAX_EVENT_BYTES};\n\
         export const MAX_DEPTH = {MAX_DEPTH};\n\
         export const MAX_ENCODED_POLICY_BYTES = {MAX_ENCODED_POLICY_BYTES};\n\
         export const MAX_OUTPUT_BYTES = {MAX_OUTPUT_BYTES};\n\
         export const MAX_PENDING_REQUESTS = {MAX_PENDING_REQUESTS};\n\n"
    );
    for (name, text, purpose) in wording::ALL {
        header += &format!("/**{purpose} */\nexport const {name} = {text:?};\n\n");
    }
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
            let mut definition = T::decl(&self.config);
            if TypeId::of::<T>() == TypeId::of::<Decision>() {
                definition = format!("{} & {FURTHER_DECISION_KEYS};", definition.trim_end_matches(';'));
            }
            let declaration = format!("{}export {definition}\n\n", T::docs().unwrap_or_default());
            self.declarations.insert(T::ident(&self.config), declaration);
            T::visit_dependencies(self);
        }
    }
}
