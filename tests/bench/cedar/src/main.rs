//! Native Cedar, with its policies, entities and requests built beforehand.

#[path = "../../rounds.rs"]
mod rounds;

use anyhow::Result;
use cedar_policy::{
    Authorizer, Context, Decision, Entities, EntityId, EntityTypeName, EntityUid, PolicySet, Request,
    RestrictedExpression,
};
use serde_json::Value;

#[derive(serde::Deserialize)]
struct Rules {
    policies: String,
    entities: Value,
}

fn main() -> Result<()> {
    let (rules, requests) = rounds::work::<Rules>()?;
    let policies: PolicySet = rules.policies.parse()?;
    let entities = Entities::from_json_value(rules.entities, None)?;
    let (agent, action): (EntityUid, EntityUid) = (r#"Agent::"root""#.parse()?, r#"Action::"call""#.parse()?);
    let (tools, authorizer): (EntityTypeName, _) = ("Tool".parse()?, Authorizer::new());

    let request = |rounds::Request { tool, args }| {
        let counts = ["calls", "cost"].map(|name| (name.into(), RestrictedExpression::new_long(0)));
        let context = Context::from_pairs(args.iter().map(|(name, it)| (name.clone(), literal(it))).chain(counts))?;
        let tool = EntityUid::from_type_name_and_id(tools.clone(), EntityId::new(tool));
        Ok(Request::new(agent.clone(), action.clone(), tool, context, None)?)
    };
    let mut requests = requests.into_iter().map(request).collect::<Result<Vec<_>>>()?;
    rounds::serve(&mut requests, |request| {
        Ok(authorizer.is_authorized(request, &policies, &entities).decision() == Decision::Allow)
    })
}

fn literal(value: &Value) -> RestrictedExpression {
    match value.as_i64() {
        Some(number) => RestrictedExpression::new_long(number),
        None => RestrictedExpression::new_string(value.as_str().unwrap_or_default().into()),
    }
}
