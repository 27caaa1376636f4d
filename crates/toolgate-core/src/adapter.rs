//! Answers the queries of the hosts' adapters for agent frameworks.

mod news;
mod pricing;
mod spelling;

use toolgate_decider::effect::ToolName;
use toolgate_decider::pattern::ToolPattern;
use toolgate_protocol::{AdapterQuery, Code, Decision, Error, ErrorCode, Reply, Resolve, Risk};

pub fn answer(query: AdapterQuery) -> Result<Reply, Error> {
    Ok(match query {
        AdapterQuery::Withheld { patterns, server, names } => {
            Reply::Flag(is_withheld(&patterns, server.as_deref(), &names)?)
        }
        AdapterQuery::Misspelt { name, tools } => {
            Reply::OptionalText(tools.into_iter().find(|tool| spelling::is_slip_for(&name, tool)))
        }
        AdapterQuery::Handoff { ask } => Reply::OptionalResolve(answer_to_handoff(&ask).map(Box::new)),
        AdapterQuery::Priced { asked, answered } => Reply::OptionalText(pricing::model(asked, answered)),
        AdapterQuery::Untold(untold) => Reply::OptionalText(news::message(&untold)),
        _ => return Err(toolgate_decider::render::errors::unknown_request()),
    })
}

/// The patterns are matched as a deny rule's are, so what is withheld from a model is exactly what would be denied.
fn is_withheld(patterns: &[String], server: Option<&str>, names: &[String]) -> Result<bool, Error> {
    let faulty = |why| Error::new(ErrorCode::BadArgument, format!("In `patterns`, {why}."));
    for pattern in patterns {
        let pattern = ToolPattern::new(pattern).map_err(faulty)?;
        if names.iter().any(|name| pattern.meets(ToolName::new(server, name))) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Approves a handoff that is asked about only as any call would be: for being off the allowlist, past a step's
/// calls, or at the lowest threshold. Each call of the next agent still faces those.
fn answer_to_handoff(ask: &Decision) -> Option<Resolve> {
    let is_blanket = |code| match code {
        Code::Allowlist | Code::CallLimit => true,
        Code::RiskThreshold => ask.risk == Some(Risk::Low),
        _ => false,
    };
    if ask.role.is_some() || !is_blanket(ask.code) || !ask.also.iter().all(|concern| is_blanket(concern.code)) {
        return None;
    }
    let (by, reason) = (Some("toolgate".into()), Some("No rule singles out this handoff.".into()));
    Some(Resolve { approve: true, by, reason, ..Resolve::default() })
}
