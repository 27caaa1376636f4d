//! The approval gate with a callback. The behaviour spec covers its settings and its prompt.

use std::sync::mpsc;

use serde_json::json;
use toolgate::protocol::Approval;
use toolgate::protocol::json::Object;
use toolgate::{ApprovalGate, Code, Risk};

fn last_code(gate: &ApprovalGate) -> Code {
    gate.last_decision().unwrap().code
}

#[test]
fn the_callback_gets_the_call_and_decides_it() {
    let (sender, asked) = mpsc::channel();
    let mut gate = ApprovalGate::with_callback(Approval::default(), move |tool, args, risk| {
        sender.send((tool.to_owned(), args.clone(), risk)).unwrap();
        tool == "refund"
    });
    let args: Object = serde_json::from_value(json!({ "amount": 20 })).unwrap();

    assert!(gate.approved("refund", &args, Risk::High, false));
    assert_eq!(last_code(&gate), Code::Approved);
    assert_eq!(asked.try_recv().unwrap(), ("refund".to_owned(), args.clone(), Risk::High));

    assert!(!gate.approved("deploy", &args, Risk::High, false));
    assert_eq!(last_code(&gate), Code::Refused);
}

#[test]
fn the_callback_is_not_asked_where_the_settings_decide() {
    let mut gate = ApprovalGate::with_callback(Approval::default(), |_, _, _| false);
    assert!(gate.approved("search", &Object::default(), Risk::Low, false));
    assert_eq!(last_code(&gate), Code::BelowThreshold);
}

#[test]
fn a_panic_in_the_callback_is_a_no_and_the_gate_goes_on() {
    let mut gate = ApprovalGate::with_callback(Approval::default(), |tool, _, _| {
        assert_ne!(tool, "deploy", "the approver is down");
        true
    });
    assert!(!gate.approved("deploy", &Object::default(), Risk::High, false));
    assert_eq!(last_code(&gate), Code::Refused);
    assert!(gate.approved("refund", &Object::default(), Risk::High, false));
}
