//! A rig hook that puts each turn and each tool call to a toolgate session. Copy it into your agent.

use std::collections::HashMap;
use std::sync::Mutex;

use rig_agent::agent::{
    AgentHook, CompletionCallAction, CompletionCallEvent, DispatchAction, DispatchEvent, HookContext,
    InvalidToolCallAction, InvalidToolCallContext, ModelTurnAction, ModelTurnFinished, OutcomeAction, OutcomeEvent,
    RequestPatch,
};
use rig_core::effect::EffectId;
use rig_core::message::AssistantContent;
use toolgate::protocol::{Tools, Usage};
use toolgate::{Call, Permit, Response, Session, Turn, Verdict};

pub struct Gate {
    session: Session,
    /// The calls that are running. Whatever is still here when the hook is dropped is settled then.
    running: Mutex<HashMap<EffectId, Permit>>,
}

impl Gate {
    pub fn new(session: Session) -> Self {
        Self { session, running: Mutex::default() }
    }
}

impl AgentHook for Gate {
    async fn on_completion_call(&self, _: &HookContext, event: CompletionCallEvent<'_>) -> CompletionCallAction {
        let input = serde_json::to_string(&(event.history, event.prompt)).unwrap_or_default();
        let turn = Turn { input_chars: Some(input.len() as u64), ..Turn::default() };
        let decision = self.session.decide_async(turn).await;
        match (decision.decision, decision.tools) {
            (Verdict::Allow, Some(Tools::None)) => {
                CompletionCallAction::patch(RequestPatch::new().active_tools::<_, String>([]))
            }
            (Verdict::Allow, _) => CompletionCallAction::Continue,
            _ => CompletionCallAction::stop(decision.reason),
        }
    }

    async fn on_model_turn_finished(&self, _: &HookContext, event: ModelTurnFinished<'_>) -> ModelTurnAction {
        let text = event.content.iter().filter_map(|part| match part {
            AssistantContent::Text(text) => Some(text.text.as_str()),
            _ => None,
        });
        let usage = Usage {
            input_tokens: event.usage.input_tokens,
            output_tokens: event.usage.output_tokens,
            cached_tokens: event.usage.cached_input_tokens,
        };
        let response = Response { text: Some(text.collect()), usage: Some(usage), ..Response::default() };
        let calls = event.content.iter().any(|part| matches!(part, AssistantContent::ToolCall(_)));
        match self.session.report_async(response).await {
            // rig ends a run at a reply with no calls, but a forced explanation is not the end.
            Ok(receipt) if receipt.explained == Some(true) && !calls => {
                ModelTurnAction::retry_with_feedback("Go on with the task.")
            }
            Ok(_) => ModelTurnAction::Continue,
            Err(error) => ModelTurnAction::stop(error.to_string()),
        }
    }

    /// A model may name a tool that was withheld. It is told so, where rig would fail the run.
    async fn on_invalid_tool_call(&self, _: &HookContext, _: &InvalidToolCallContext) -> Option<InvalidToolCallAction> {
        Some(InvalidToolCallAction::skip("This call did not run: it does not fit the tools on offer in this turn."))
    }

    async fn on_dispatch(&self, _: &HookContext, event: DispatchEvent<'_>) -> DispatchAction {
        let (Some(tool), Some(args)) = (event.tool_name(), event.tool_args()) else {
            return DispatchAction::Proceed;
        };
        let Ok(args) = serde_json::from_str(args) else {
            return DispatchAction::skip("The arguments must be a JSON object.");
        };
        match self.session.admit(Call::new("", tool, args)).await {
            Ok(permit) => {
                // The tool gets the very arguments that were judged, with the approver's edits.
                let action = DispatchAction::rewrite_tool_args(event.kind, permit.args());
                self.running.lock().expect("no holder panics").insert(event.id, permit);
                action
            }
            Err(decision) if decision.decision == Verdict::Stop => DispatchAction::stop(decision.reason),
            Err(decision) => DispatchAction::skip(decision.result.unwrap_or(decision.reason)),
        }
    }

    async fn on_outcome(&self, _: &HookContext, event: OutcomeEvent<'_>) -> OutcomeAction {
        let Some(permit) = self.running.lock().expect("no holder panics").remove(&event.id) else {
            return OutcomeAction::Proceed;
        };
        let output = event.tool_result().map(|result| result.output().render()).unwrap_or_default();
        let succeeded = event.tool_result().is_some_and(|result| result.is_success());
        let warning = permit.decision().warning.clone();
        let receipt = permit.settle(&succeeded.then_some(&output).ok_or(())).await.unwrap_or_default();
        let notes = Vec::from_iter(warning.into_iter().chain(receipt.reminder)).join("\n\n");
        match notes.is_empty() {
            true => OutcomeAction::Proceed,
            false => OutcomeAction::rewrite_tool_result(&event, format!("{output}\n\n{notes}")),
        }
    }
}
