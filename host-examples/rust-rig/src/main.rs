//! A rig agent behind toolgate. It runs on rig's mock model, or on Claude if `ANTHROPIC_API_KEY` is set.
//!
//! `cargo run --manifest-path host-examples/rust-rig/Cargo.toml`

mod gate;
#[cfg(test)]
mod tests;
mod tools;

use anyhow::Result;
use rig_agent::{Agent, AgentBuilder};
use rig_core::DynModel;
use rig_core::operation::Completion;
use rig_core::providers::anthropic::{Anthropic, CLAUDE_HAIKU_4_5};
use rig_core::test_utils::{MockCompletionModel, MockTurn};
use serde_json::json;
use toolgate::{Context, Pending, Policy, Resolve, Session, TerminalApprover};

const POLICY: &str = include_str!("../policy.yaml");
const TASK: &str = "Order 17 arrived broken. Refund as much as you may.";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let session = Policy::from_text(POLICY)?.session(Context::default())?;
    let agent = match std::env::var_os("ANTHROPIC_API_KEY") {
        Some(_) => {
            let claude = Anthropic::from_env()?.completion(CLAUDE_HAIKU_4_5);
            agent(claude, session.with_approver(TerminalApprover::new()))
        }
        None => agent(scripted_model(), session.with_approver(lower_to_80)),
    };
    println!("{}", agent.prompt(TASK).await?);
    Ok(())
}

fn agent(model: impl Into<DynModel<Completion>>, session: Session) -> Agent {
    AgentBuilder::new(model)
        .max_tokens(1024)
        .default_max_turns(20)
        .add_hook(gate::Gate::new(session))
        .tool(tools::LookUp)
        .tool(tools::Refund)
        .build()
}

/// Stands in for a person, who approves with an edit.
async fn lower_to_80(request: Pending) -> Resolve {
    println!("asked: {}", request.ask.reason);
    let mut args = request.call.args;
    args.insert("amount".into(), 80.into());
    Resolve { approve: true, args: Some(args), ..Resolve::default() }
}

fn scripted_model() -> MockCompletionModel {
    MockCompletionModel::from_turns([
        MockTurn::tool_call("1", "look_up", json!({ "order": 17 })),
        MockTurn::text("Order 17 cost 250."),
        MockTurn::tool_call("2", "refund", json!({ "order": 17, "amount": 250 })),
        MockTurn::tool_call("3", "refund", json!({ "order": 17, "amount": 100 })),
        MockTurn::text("The refund went through, for 80."),
        MockTurn::text("I refunded 80. The billing team handles the rest."),
    ])
}
