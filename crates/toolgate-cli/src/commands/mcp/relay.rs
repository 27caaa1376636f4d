//! What becomes of each message. The only I/O here is the session's.
//!
//! `rmcp`'s types read and write what the proxy acts on. Its services are not used: they would drop
//! the fields and methods that they do not know, and hold a handshake of their own with each side.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use rmcp::model::{CallToolRequestParams, CallToolResult, ClientCapabilities, ContentBlock, ErrorData};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::protocol::Annotations;
use toolgate::protocol::json::Strict;
use toolgate::{Admission, Body, Call, CallResult, Decision, Policy, Session, Verdict};
use uuid::Uuid;

use super::message::{Request, annotations, bytes, call_result, field, id_in, output_of, restore};
use super::roots::Roots;
use super::{ask, resource};
use crate::gate::requests::how_to_approve;
use crate::output;

/// As many as a session keeps pending. A client need never come back with an answer.
const MAX_PAUSED: usize = toolgate::protocol::MAX_PENDING_REQUESTS;
/// The key of the proxy's question among a result's `inputRequests`.
const QUESTION: &str = "toolgate";

pub enum Line {
    ToClient(Vec<u8>),
    ToServer(Vec<u8>),
}

pub struct Relay {
    pub outbox: Vec<Line>,
    server: String,
    policy: Policy,
    session: Session,
    roots: Roots,
    idle: Duration,
    last_active: Instant,
    serial: u64,
    /// What an older client said in its handshake.
    has_forms: bool,
    annotations: HashMap<String, Annotations>,
    /// The client's requests that the server has yet to answer, by id.
    forwarded: HashMap<String, Forwarded>,
    /// The calls whose question is with the user.
    asking: VecDeque<Asking>,
    /// The calls for which the server itself wants input, each with its `requestState`.
    continuing: VecDeque<(Call, Option<String>)>,
}

enum Forwarded {
    List,
    Call(Box<Call>, Option<String>),
}

struct Asking {
    /// The id of the question, or its `requestState`. It cannot be guessed, and works once.
    ticket: String,
    admission: Admission,
    call: Call,
    request: Request,
}

impl Relay {
    pub fn new(server: String, policy: Policy, session: Session, roots: Roots, idle: Duration) -> Self {
        Self {
            outbox: Vec::new(),
            server,
            policy,
            session,
            roots,
            idle,
            last_active: Instant::now(),
            serial: 0,
            has_forms: false,
            annotations: HashMap::new(),
            forwarded: HashMap::new(),
            asking: VecDeque::new(),
            continuing: VecDeque::new(),
        }
    }

    pub fn hear_client(&mut self, line: Vec<u8>) {
        if line.trim_ascii().is_empty() {
            return;
        }
        // A line that the server might read otherwise than we do, say by a duplicate key, stops here.
        let message = match serde_json::from_slice(&line) {
            Ok(Strict(Value::Array(batch))) if batch.iter().all(Value::is_object) => {
                for message in &batch {
                    self.hear_client(bytes(message));
                }
                return;
            }
            Ok(Strict(message @ Value::Object(_))) => message,
            Ok(_) => {
                return self.refuse(&Value::Null, ErrorData::invalid_request("A message is an object.", None));
            }
            Err(error) => {
                return self.refuse(&id_in(&line), ErrorData::parse_error(error.to_string(), None));
            }
        };
        let id = field(&message, "id");
        let params = field(&message, "params");
        match field(&message, "method").as_str() {
            Some("tools/call") if id.is_null() => return,
            Some("tools/call") => {
                return match CallToolRequestParams::deserialize(params) {
                    Ok(params) => self.call(Request { id: id.clone(), line, params }),
                    Err(error) => self.refuse(id, ErrorData::invalid_params(error.to_string(), None)),
                };
            }
            Some("resources/read") => return self.read_resource(id, field(params, "uri"), line),
            Some("tools/list") => {
                self.forwarded.insert(id.to_string(), Forwarded::List);
            }
            Some("initialize") => {
                let capabilities = ClientCapabilities::deserialize(field(params, "capabilities"));
                self.has_forms = capabilities.is_ok_and(|capabilities| ask::has_forms(&capabilities));
            }
            Some("notifications/cancelled") => self.cancel(field(params, "requestId")),
            None if id.as_str().is_some_and(|id| id.starts_with(QUESTION)) => {
                if let Some(asking) = self.take_asking(|asking| *id == asking.ticket) {
                    return self.answered(asking, field(&message, "result"));
                }
            }
            None => {
                self.roots.learn(field(&message, "result"));
            }
            _ => {}
        }
        self.outbox.push(Line::ToServer(line));
    }

    pub fn hear_server(&mut self, mut line: Vec<u8>) {
        let mut message: Value = serde_json::from_slice(&line).unwrap_or_default();
        let id = field(&message, "id").to_string();
        let method = field(&message, "method");
        if method == "notifications/tools/list_changed" {
            self.annotations.clear();
        }
        let answered = if method.is_null() { self.forwarded.remove(&id) } else { None };
        let is_amended = match answered {
            Some(Forwarded::List) => self.amend_list(&mut message),
            Some(Forwarded::Call(call, warning)) => self.settle(*call, warning, &mut message),
            None => false,
        };
        if is_amended {
            line = bytes(&message);
        }
        self.outbox.push(Line::ToClient(line));
    }

    /// A long pause counts as a new prompt.
    fn note_activity(&mut self) -> toolgate::Result<()> {
        let is_idle = self.forwarded.is_empty() && self.last_active.elapsed() > self.idle;
        self.last_active = Instant::now();
        if is_idle {
            self.session.report(Body::User)?;
        }
        Ok(())
    }

    fn read_resource(&mut self, id: &Value, uri: &Value, line: Vec<u8>) {
        self.serial += 1;
        let Some(call) = resource::call(self.serial.to_string(), &self.server, uri) else {
            return self.outbox.push(Line::ToServer(line));
        };
        let admitted = self.note_activity().and_then(|()| self.roots.place(&self.session, call.clone()));
        let admission = admitted.and_then(|call| self.session.begin_admission(call));
        let decision = admission.map_or_else(Decision::from, |admission| admission.decision);
        let reason = match decision.decision {
            Verdict::Allow => {
                self.forwarded.insert(id.to_string(), Forwarded::Call(call.into(), None));
                return self.outbox.push(Line::ToServer(line));
            }
            Verdict::Ask => how_to_approve(&decision),
            _ => decision.reason,
        };
        self.refuse(id, ErrorData::invalid_request(format!("toolgate: {reason}"), None));
    }

    fn call(&mut self, request: Request) {
        if let Err(error) = self.note_activity() {
            return self.deny(&request, Decision::from(error).reason);
        }
        let params = &request.params;
        let args = params.arguments.clone().unwrap_or_default();
        let state = &params.request_state;
        let is_same = |call: &Call| call.tool == params.name && call.args == args;

        // Since revision 2026-07-28, roots come with the retry of a call.
        let mut has_new_roots = false;
        for answer in params.input_responses.iter().flat_map(|answers| answers.values()) {
            has_new_roots |= self.roots.learn(answer);
        }

        if let Some(asked) = self.take_asking(|asking| Some(&asking.ticket) == state.as_ref() && is_same(&asking.call))
        {
            let responses = params.input_responses.as_ref();
            let result = responses.and_then(|responses| responses.get(QUESTION)).cloned().unwrap_or_default();
            // The server gets the call as it first came, with none of our question in it.
            let mut message: Value = serde_json::from_slice(&request.line).unwrap_or_default();
            let first = &asked.request.params;
            restore(&mut message, "requestState", first.request_state.as_ref());
            restore(&mut message, "inputResponses", first.input_responses.as_ref());
            let request = Request { line: bytes(&message), ..request };
            return self.answered(Asking { request, ..asked }, &result);
        }
        let is_retry = state.is_some() || params.input_responses.is_some();
        let continued = self.continuing.iter().position(|(call, own)| is_retry && is_same(call) && own == state);
        if let Some((call, _)) = continued.and_then(|at| self.continuing.remove(at)) {
            if !has_new_roots {
                return self.forward(request, call, None);
            }
            self.report(CallResult { id: call.id, cancelled: true, ..CallResult::default() });
        }
        self.serial += 1;
        let call = Call {
            server: Some(self.server.clone()),
            annotations: self.annotations.get(&*params.name).cloned(),
            ..Call::new(self.serial.to_string(), &*params.name, args)
        };
        match self.roots.place(&self.session, call) {
            Ok(call) => self.follow(self.session.begin_admission(call.clone()), call, request),
            Err(error) => self.deny(&request, Decision::from(error).reason),
        }
    }

    fn follow(&mut self, admission: toolgate::Result<Admission>, call: Call, request: Request) {
        let has_forms = request.capabilities().map_or(self.has_forms, |it| ask::has_forms(&it));
        let admission = match admission {
            Ok(admission) => admission,
            Err(error) => return self.deny(&request, Decision::from(error).reason),
        };
        let decision = admission.decision.clone();
        match decision.decision {
            Verdict::Allow => self.forward(request, call, decision.warning),
            // A form cannot tell who fills it in, so a request for a role waits for a terminal.
            Verdict::Ask if has_forms && decision.role.is_none() => self.ask(admission, call, request),
            Verdict::Ask => self.deny(&request, how_to_approve(&decision)),
            _ => self.deny(&request, decision.result.unwrap_or(decision.reason)),
        }
    }

    fn ask(&mut self, admission: Admission, call: Call, request: Request) {
        let question = ask::question(&call, &admission.decision);
        let ticket = format!("{QUESTION}-{}", Uuid::new_v4().simple());
        let method = "elicitation/create";
        self.tell(match request.capabilities() {
            Some(_) => json!({ "id": request.id, "result": {
                "resultType": "input_required",
                "inputRequests": { QUESTION: { "method": method, "params": question } },
                "requestState": ticket,
            }}),
            None => json!({ "id": ticket, "method": method, "params": question }),
        });
        self.asking.push_back(Asking { ticket, admission, call, request });
        if self.asking.len() > MAX_PAUSED {
            self.asking.pop_front();
        }
    }

    fn answered(&mut self, Asking { admission, call, request, .. }: Asking, result: &Value) {
        self.follow(admission.answer(ask::answer(result)), call, request);
    }

    fn forward(&mut self, request: Request, call: Call, warning: Option<String>) {
        self.forwarded.insert(request.id.to_string(), Forwarded::Call(call.into(), warning));
        self.outbox.push(Line::ToServer(request.line));
    }

    fn cancel(&mut self, id: &Value) {
        if let Some(Forwarded::Call(call, _)) = self.forwarded.remove(&id.to_string()) {
            // It may have done its work all the same, so what it used stays used.
            self.report(CallResult { id: call.id, failed: true, ..CallResult::default() });
        }
        if let Some(Asking { ticket, admission, .. }) = self.take_asking(|asking| asking.request.id == *id) {
            warn_if_unrecorded(admission.cancel());
            self.tell(json!({ "method": "notifications/cancelled", "params": { "requestId": ticket } }));
        }
    }

    /// Notes what the server claims of its tools, and hides those that are always denied. Tells whether it hid any.
    fn amend_list(&mut self, message: &mut Value) -> bool {
        let Some(Value::Array(tools)) = message.pointer_mut("/result/tools") else { return false };
        let name = |tool: &Value| field(tool, "name").as_str().unwrap_or_default().to_owned();
        for tool in tools.iter() {
            self.annotations.insert(name(tool), annotations(tool));
        }
        // Hiding is a courtesy: a call to such a tool is denied whether or not it is listed.
        let hidden = self.policy.hidden(tools.iter().map(name).collect(), Some(&self.server)).unwrap_or_default();
        tools.retain(|tool| !hidden.contains(&name(tool)));
        !hidden.is_empty()
    }

    /// Reports a call's result, and adds the warning for the model to it. Tells whether it added one.
    fn settle(&mut self, call: Call, warning: Option<String>, message: &mut Value) -> bool {
        self.last_active = Instant::now();
        self.roots.forget_former();
        let result = field(message, "result");
        if field(result, "resultType") == "input_required" {
            self.continuing.push_back((call, field(result, "requestState").as_str().map(Into::into)));
            if self.continuing.len() > MAX_PAUSED {
                self.continuing.pop_front();
            }
            return false;
        }
        warn_if_unrecorded(self.session.report_output(call_result(call.id, result), &output_of(result)));
        let (Some(warning), Some(Value::Array(content))) = (warning, message.pointer_mut("/result/content")) else {
            return false;
        };
        content.push(json!(ContentBlock::text(format!("toolgate: {warning}"))));
        true
    }

    fn report(&self, result: CallResult) {
        warn_if_unrecorded(self.session.report(result));
    }

    fn take_asking(&mut self, fits: impl Fn(&Asking) -> bool) -> Option<Asking> {
        self.asking.remove(self.asking.iter().position(fits)?)
    }

    fn deny(&mut self, request: &Request, reason: String) {
        let mut result = CallToolResult::error(vec![ContentBlock::text(format!("toolgate: {reason}"))]);
        if request.capabilities().is_none() {
            result.result_type = None;
        }
        self.tell(json!({ "id": request.id, "result": result }));
    }

    fn refuse(&mut self, id: &Value, error: ErrorData) {
        self.tell(json!({ "id": id, "error": error }));
    }

    fn tell(&mut self, mut message: Value) {
        if let Some(fields) = message.as_object_mut() {
            fields.insert("jsonrpc".into(), "2.0".into());
        }
        self.outbox.push(Line::ToClient(bytes(&message)));
    }
}

/// The call is over, so its result goes to the client even if the store fails.
fn warn_if_unrecorded<T>(reported: toolgate::Result<T>) {
    if let Err(error) = reported {
        let text = format!("toolgate: a result was not recorded: {error}\n");
        _ = output::print(std::io::stderr(), &text);
    }
}
