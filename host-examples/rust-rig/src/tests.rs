use super::*;

fn session(policy: &str) -> Session {
    Policy::from_text(policy).unwrap().session(Context::default()).unwrap()
}

/// All that the model had been told by its last request.
fn heard(model: &MockCompletionModel) -> String {
    serde_json::to_string(&model.requests().last().unwrap().chat_history).unwrap()
}

#[tokio::test]
async fn the_model_explains_hears_the_denial_and_gets_the_edit() {
    let model = scripted_model();
    let agent = agent(model.clone(), session(POLICY).with_approver(lower_to_80));
    assert!(agent.prompt(TASK).await.unwrap().to_string().contains("The billing team handles the rest."));

    let tools: Vec<_> = model.requests().iter().map(|request| request.tools.len()).collect();
    assert_eq!(tools, [2, 0, 2, 2, 0, 2]);
    let heard = heard(&model);
    for said in ["REMINDER", "go through the billing team", "Refunded 80 "] {
        assert!(heard.contains(said), "{heard}");
    }
    assert_eq!(heard.matches("Refunded").count(), 1);
}

#[tokio::test]
async fn a_withheld_tool_does_not_run() {
    let look_up = |order: u32| MockTurn::tool_call(order.to_string(), "look_up", json!({ "order": order }));
    let turns = [look_up(1), look_up(2), MockTurn::text("It is a lamp."), MockTurn::text("Done.")];
    let model = MockCompletionModel::from_turns(turns);
    agent(model.clone(), session(POLICY)).prompt(TASK).await.unwrap();
    let heard = heard(&model);
    assert!(heard.contains("Order 1 is") && !heard.contains("Order 2 is"), "{heard}");
}

#[tokio::test]
async fn a_loop_stops_the_run() {
    let stuck = (0..10).map(|id| MockTurn::tool_call(id.to_string(), "look_up", json!({ "order": 1 })));
    let model = MockCompletionModel::from_turns(stuck);
    assert!(agent(model.clone(), session("full-auto")).prompt(TASK).await.is_err());
    assert_eq!(model.request_count(), 6);
}
