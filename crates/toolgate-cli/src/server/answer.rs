//! Takes an answer from the command line to its request, or says why it comes too late.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use toolgate::store::{LogQuery, QueueQuery, QueueState, Store};
use toolgate::{Call, Code, Decision, Error, ErrorCode, Fleet, Policy, Resolve, Session, Verdict, protocol};

use super::place::{Place, StoreArgs};
use crate::gate::{self, Setup, requests};
use crate::policy;

/// How many of the latest asks are searched for a request that has ended.
const MAX_SEARCHED_ASKS: u32 = 10_000;

#[derive(clap::Args)]
pub struct RequestArgs {
    /// The request, as `toolgate pending` lists it
    request: String,
    #[command(flatten)]
    pub store: StoreArgs,
    /// The request's session, which spares the search for one that has ended
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The session's policy, used only if the named store lacks it. Repeat it for each layer
    #[arg(long, value_name = "POLICY")]
    policy: Vec<PathBuf>,
}

struct Found {
    session: String,
    /// Its call, for as long as it waits.
    waiting: Option<Call>,
}

impl RequestArgs {
    /// Returns the call with its fate.
    pub fn answer(&self, resolve: Resolve) -> Result<(Call, Decision)> {
        if !self.policy.is_empty() {
            self.store.required_by("--policy")?;
        }
        let resolve = requests::addressed(self.request.clone(), resolve);
        match self.store.place()? {
            Some(place) => self.answer_in(&place, resolve),
            None => self.answer_for_hook(resolve),
        }
    }

    fn answer_in(&self, place: &Place, resolve: Resolve) -> Result<(Call, Decision)> {
        // Opening it for writing upgrades a store, which an answer that cannot be given must not do.
        let (found, policy) = place.read(|store| {
            let found = self.find(&*store)?.ok_or_else(|| {
                let request = &self.request;
                not_pending(format!("No request `{request}` is pending in {place}, or is among its latest asks."))
            })?;
            let policy = self.policy_if_lacking(store, &found.session)?;
            Ok((found, policy))
        })?;
        place.write(|store| {
            let session = match policy {
                Some(policy) => policy.resume(store, &found.session)?,
                None => Fleet::new(store)?.resume(&found.session)?,
            };
            send(&session, found.waiting, resolve)
        })
    }

    fn answer_for_hook(&self, resolve: Resolve) -> Result<(Call, Decision)> {
        let store = gate::store()?;
        let found = self.find(&*store)?.with_context(|| requests::not_pending(&self.request))?;
        let labels = store.labels(&found.session).map_err(Error::Store)?.unwrap_or_default();
        let session = Setup::from_labels(labels)?.policy()?.resume(store, &found.session)?;
        // With `--json`, the hooks' store has the code `bad_argument` for any request that is not pending.
        send(&session, found.waiting, resolve).map_err(|error| match error.downcast_ref::<Error>() {
            Some(late) if late.code() == ErrorCode::UnknownRequest => anyhow!("{late}"),
            _ => error,
        })
    }

    fn find(&self, store: &dyn Store) -> Result<Option<Found>> {
        for state in [QueueState::Waiting, QueueState::Approved, QueueState::Overdue] {
            let mut query = QueueQuery::default().state(state);
            query.request = Some(self.request.clone());
            let mut listed = store.queue(&query).map_err(Error::Store)?;
            listed.retain(|found| self.session.as_ref().is_none_or(|id| *id == found.session));
            ensure!(listed.len() < 2, "{} sessions have that request; name one with --session", listed.len());
            if let Some(found) = listed.pop() {
                let waiting = (state == QueueState::Waiting).then_some(found.pending.call);
                return Ok(Some(Found { session: found.session, waiting }));
            }
        }
        Ok(self.session_that_asked(store)?.map(|session| Found { session, waiting: None }))
    }

    fn session_that_asked(&self, store: &dyn Store) -> Result<Option<String>> {
        let mut query = LogQuery::default();
        query.session.clone_from(&self.session);
        query.verdict = Some(Verdict::Ask);
        query.limit = MAX_SEARCHED_ASKS;
        for found in store.search(&query).map_err(Error::Store)? {
            let line: Value = found.line.parse()?;
            if line.pointer("/answer/request").and_then(Value::as_str) == Some(&self.request) {
                return Ok(Some(found.session));
            }
        }
        Ok(None)
    }

    fn policy_if_lacking(&self, store: Arc<dyn Store>, session: &str) -> Result<Option<Policy>> {
        match Fleet::new(store)?.resume(session) {
            Ok(_) => Ok(None),
            Err(error) if error.code() != ErrorCode::UnknownPolicy => Err(error.into()),
            Err(_) if self.policy.is_empty() => {
                let message = format!("The store lacks the policy of the session `{session}`. Give it with --policy.");
                Err(Error::Request(protocol::Error::new(ErrorCode::UnknownPolicy, message)).into())
            }
            Err(_) => {
                let layers = self.policy.iter().fold(Policy::builder(), |layers, layer| layers.layer(layer));
                Ok(Some(policy::load_unless_empty(layers)?))
            }
        }
    }
}

/// A late answer is sent too, since its session knows what became of the request.
fn send(session: &Session, waiting: Option<Call>, resolve: Resolve) -> Result<(Call, Decision)> {
    let decision = requests::send(session, resolve)?;
    match waiting {
        _ if decision.code == Code::Expired => Err(not_pending("The request is no longer pending: it expired.".into())),
        Some(call) => Ok((call, decision)),
        None => Err(not_pending(format!("The request is no longer pending. {}", decision.reason))),
    }
}

fn not_pending(message: String) -> anyhow::Error {
    Error::Event(protocol::Error::new(ErrorCode::UnknownRequest, message)).into()
}
