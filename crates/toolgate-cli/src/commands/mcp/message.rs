//! Reading and writing the parts of a message that the proxy acts on.

use rmcp::model::{CallToolRequestParams, ClientCapabilities, ToolAnnotations};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate::CallResult;
use toolgate::protocol::Annotations;

/// A `tools/call`, as it came and as it is read.
pub struct Request {
    pub id: Value,
    pub line: Vec<u8>,
    pub params: CallToolRequestParams,
}

impl Request {
    /// Since revision 2026-07-28 each request says what its client can do. Before that, none does.
    pub fn capabilities(&self) -> Option<ClientCapabilities> {
        let meta = self.params.meta.as_ref()?;
        meta.protocol_version()?;
        Some(meta.client_capabilities().unwrap_or_default())
    }
}

pub fn field<'a>(value: &'a Value, name: &str) -> &'a Value {
    value.get(name).unwrap_or(&Value::Null)
}

pub fn bytes(message: &Value) -> Vec<u8> {
    message.to_string().into()
}

/// The id of a request that is refused unread, so that its client need not wait in vain.
pub fn id_in(line: &[u8]) -> Value {
    #[derive(Default, Deserialize)]
    struct Envelope {
        id: Value,
    }
    serde_json::from_slice::<Envelope>(line).unwrap_or_default().id
}

/// Puts a parameter back as it was, which may be absent.
pub fn restore(message: &mut Value, name: &str, value: Option<&impl Serialize>) {
    if let Some(Value::Object(params)) = message.get_mut("params") {
        params.remove(name);
        if let Some(value) = value {
            params.insert(name.into(), json!(value));
        }
    }
}

/// What a server claims of one of the tools that it lists.
pub fn annotations(tool: &Value) -> Annotations {
    let hints = ToolAnnotations::deserialize(field(tool, "annotations")).unwrap_or_default();
    Annotations {
        read_only: hints.read_only_hint,
        destructive: hints.destructive_hint,
        open_world: hints.open_world_hint,
    }
}

/// A server's `result`, as the session is told of it.
pub fn call_result(id: String, result: &Value) -> CallResult {
    CallResult {
        id,
        failed: result.is_null() || field(result, "isError") == true,
        // A task has only been begun.
        unconfirmed: field(result, "content").is_null(),
        ..CallResult::default()
    }
}

/// The parts of a `result` that tell one output from another.
pub fn output_of(result: &Value) -> [&Value; 5] {
    ["content", "contents", "structuredContent", "task", "taskId"].map(|name| field(result, name))
}
