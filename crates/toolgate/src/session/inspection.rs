//! What a tool's own types and look-ups make of a call that an approver has let through.

use std::pin::Pin;

use toolgate_protocol::Resolve;
use toolgate_protocol::json::Object;

/// A call's facts as they are now, or why the tool would not take its arguments.
pub type Inspection = Pin<Box<dyn Future<Output = Result<Object, String>> + Send>>;

/// Knows a tool's arguments.
pub trait Inspector: Sync {
    fn inspect(&self, args: &Object) -> Inspection;
}

/// The world has moved on while the approver thought, and an edit is another call. A bad one is a refusal, since the
/// approver would give the same answer again.
pub async fn inspected(approval: Resolve, args: &Object, inspector: &dyn Inspector) -> Resolve {
    match inspector.inspect(approval.args.as_ref().unwrap_or(args)).await {
        Ok(facts) if facts.is_empty() => approval,
        Ok(facts) => Resolve { facts, ..approval },
        Err(why) => Resolve { reason: Some(why), by: approval.by, role: approval.role, ..Resolve::default() },
    }
}
