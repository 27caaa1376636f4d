//! Native Cedar, with its policies and entities parsed beforehand.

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
    let (rules, mut requests) = rounds::work::<Rules>()?;
    let policies: PolicySet = rules.policies.parse()?;
    let entities = Entities::from_json_value(rules.entities, None)?;
    let (agent, action): (EntityUid, EntityUid) = (r#"Agent::"root""#.parse()?, r#"Action::"call""#.parse()?);
    let (tools, authorizer): (EntityTypeName, _) = ("Tool".parse()?, Authorizer::new());

    let mut calls = 0;
    rounds::serve(&mut requests, |rounds::Request { tool, args }| {
        calls += 1;
        let counts = [("calls", calls), ("cost", 0)].map(|(name, n)| (name.into(), RestrictedExpression::new_long(n)));
        let context = Context::from_pairs(args.iter().map(|(name, it)| (name.clone(), literal(it))).chain(counts))?;
        let tool = EntityUid::from_type_name_and_id(tools.clone(), EntityId::new(tool));
        let request = Request::new(agent.clone(), action.clone(), tool, context, None)?;
        Ok(authorizer.is_authorized(&request, &policies, &entities).decision() == Decision::Allow)
    })
}

fn literal(value: &Value) -> RestrictedExpression {
    match value.as_i64() {
        Some(number) => RestrictedExpression::new_long(number),
        None => RestrictedExpression::new_string(value.as_str().unwrap_or_default().into()),
    }
}
