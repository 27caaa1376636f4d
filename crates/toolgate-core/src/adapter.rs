//! Answers the queries of the hosts' adapters for agent frameworks.

mod news;
mod spelling;

use toolgate_decider::effect::ToolName;
use toolgate_decider::pattern::ToolPattern;
use toolgate_protocol::{AdapterQuery, Error, ErrorCode, Reply};

pub fn answer(query: AdapterQuery) -> Result<Reply, Error> {
    Ok(match query {
        AdapterQuery::Withheld { patterns, server, names } => {
            Reply::Flag(is_withheld(&patterns, server.as_deref(), &names)?)
        }
        AdapterQuery::Misspelt { name, tools } => {
            Reply::OptionalText(tools.into_iter().find(|tool| spelling::is_slip_for(&name, tool)))
        }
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
