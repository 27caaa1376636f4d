//! Requests that wait for a person at another terminal.

use std::fmt::{self, Display};

use anyhow::{Context, Result};
use serde_json::Value;
use toolgate::store::{PendingFilter, Store, StoredPending};
use toolgate::{Call, Code, Decision, Resolve, Session};

use super::setup::Setup;
use super::store::store;
use crate::output::Safe;

/// The worst that the call does, and one more thing that approving it would lift.
pub fn reasons(ask: &Decision) -> String {
    // A limit or a guard comes first, since it does not show in the call.
    let is_about_call = |code| matches!(code, Code::AskRule | Code::Unresolved | Code::RiskThreshold);
    match ask.also.iter().find(|concern| !is_about_call(concern.code)).or(ask.also.first()) {
        Some(other) => format!("{} {}", ask.reason, other.reason),
        None => ask.reason.clone(),
    }
}

/// What to tell a model whose host cannot put the question to anyone.
pub fn how_to_approve(ask: &Decision) -> String {
    let Some(line) = approving_line(ask) else { return reasons(ask) };
    format!(
        "{} This call did not run: ask the user to run `{line}` in another terminal, \
         which you cannot do yourself, and then make exactly the same call again.",
        ask.reason
    )
}

pub fn approving_line(ask: &Decision) -> Option<String> {
    let mut line = format!("toolgate approve {}", ask.request.as_ref()?);
    if let Some(role) = &ask.role
        && let Ok(role) = shlex::try_quote(role)
    {
        line += &format!(" --role {role}");
    }
    Some(line)
}

/// The request, for as long as it waits.
pub fn find(store: &dyn Store, token: &str) -> Result<Option<StoredPending>> {
    let filter = PendingFilter { request: Some(token.into()), ..PendingFilter::default() };
    Ok(store.pending(&filter).map_err(toolgate::Error::Store)?.pop())
}

/// Answers a request under its session's own policy, and returns the call with its fate.
pub fn answer(token: String, resolve: Resolve) -> Result<(Call, Decision)> {
    let store = store()?;
    let waiting = find(&*store, &token)?.with_context(|| not_pending(&token))?;
    let session = Setup::from_labels(waiting.labels)?.policy()?.resume(store, &waiting.session)?;
    Ok((waiting.pending.call, send(&session, addressed(token, resolve))?))
}

pub fn not_pending(token: &str) -> String {
    format!("no request `{token}` is pending; `toolgate pending` lists those that are")
}

/// The answer to this request, from the user unless it says from whom.
pub fn addressed(token: String, resolve: Resolve) -> Resolve {
    let user = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    Resolve { request: Some(token), by: resolve.by.clone().or_else(user), ..resolve }
}

pub fn send(session: &Session, resolve: Resolve) -> Result<Decision> {
    Ok(session.send(resolve)?.decision().context("the answer got no decision")?.clone())
}

/// A call on one line, with nothing left out.
pub struct CallLine<'a>(pub &'a Call);

impl Display for CallLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Call { server, tool, args, .. } = self.0;
        let args = Value::Object(args.clone());
        let line = match server {
            Some(server) => format!("{server}/{tool} {args}"),
            None => format!("{tool} {args}"),
        };
        Safe(line).fmt(f)
    }
}
