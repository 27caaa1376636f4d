//! Every public item of `toolgate-core`.

use std::fmt::Debug;
use std::rc::Rc;

use toolgate_core::protocol::*;
use toolgate_core::{Engine, Policy, Session};

implement! { [Debug + Default]: Policy }
implement! { [Clone + Debug]: Session }

const _: fn(&PolicySource) -> Result<Vec<Diagnostic>, Error> = toolgate_core::check;
const _: fn() -> String = toolgate_core::generate_schema;

const _: fn(fn() -> usize) -> Engine = Engine::new;
const _: fn(&mut Engine, Handle, &[u8], &mut Vec<u8>) = Engine::call;
const _: fn(&mut Engine, &[u8]) -> Result<Reply, Error> = Engine::request;

const _: fn(&PolicySource) -> Result<Policy, Error> = Policy::load;
const _: fn(&Policy) -> Profile = Policy::profile;
const _: fn(&Policy, Option<&str>, &str) -> bool = Policy::hides;

const _: fn(Rc<Policy>) -> Session = Session::new;
const _: fn(Rc<Policy>, &str) -> Result<Session, Error> = Session::restore;
const _: fn(Rc<Policy>, Option<&str>, &str, Option<u64>) -> Result<Transaction, Error> = Session::transact;
const _: fn(&mut Session, Event) -> Result<Answer, Error> = Session::handle;
const _: fn(&mut Session, &str) -> Result<Answer, Error> = Session::handle_json;
const _: fn(&mut Session, Event) -> Recorded = Session::record;
const _: fn(&Session) -> String = Session::snapshot;
const _: fn(&Session, Option<u64>) -> Status = Session::status;
const _: fn(&Session, &Event) -> Result<NamedPaths, Error> = Session::paths;
const _: fn(&Session, Event) -> Result<Explanation, Error> = Session::explain;
