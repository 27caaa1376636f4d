//! Steps that send one event.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use cucumber::{given, when};
use serde_json::{Value, json};
use toolgate::Context;
use tracing::field::Field;
use tracing_subscriber::layer::{self, Layer, SubscriberExt};

use crate::{Text, World};

/// The `notice` of each `tracing` record that has one.
#[derive(Clone, Default)]
pub struct Notices(Arc<Mutex<Vec<String>>>);

impl<S: tracing::Subscriber> Layer<S> for Notices {
    fn on_event(&self, record: &tracing::Event<'_>, _: layer::Context<'_, S>) {
        record.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "notice" {
                self.0.lock().unwrap().push(format!("{value:?}"));
            }
        });
    }
}

#[given(regex = "^the host sends (.*)$")]
#[when(regex = "^the host sends (.*)$")]
fn send(world: &mut World, event: Value) {
    let policy = world.policy().clone();
    let session = world.session.get_or_insert_with(|| policy.session(Context::default()).unwrap());
    let subscriber = tracing_subscriber::registry().with(world.notices.clone());
    let event = event.to_string().parse().unwrap();
    let answer = tracing::subscriber::with_default(subscriber, || session.handle(&event));
    world.answered(answer);
}

#[given("the model takes a turn")]
#[when("the model takes a turn")]
fn turn(world: &mut World) {
    send(world, json!({ "event": "turn" }));
}

#[given(regex = r#"^the model replies (".*")$"#)]
#[when(regex = r#"^the model replies (".*")$"#)]
fn reply(world: &mut World, text: Text) {
    send(world, json!({ "event": "response", "text": text.0 }));
}

#[given(regex = r#"^the model calls (".*") as (".*")$"#)]
#[when(regex = r#"^the model calls (".*") as (".*")$"#)]
fn call(world: &mut World, tool: Text, id: Text) {
    send(world, json!({ "event": "call", "id": id.0, "tool": tool.0, "args": { "q": id.0 } }));
}

#[given(regex = r#"^(".*") (succeeds|fails)$"#)]
#[when(regex = r#"^(".*") (succeeds|fails)$"#)]
fn result(world: &mut World, id: Text, end: String) {
    send(world, json!({ "event": "result", "id": id.0, "failed": end == "fails" }));
}

#[when(regex = r#"^(".*") is approved$"#)]
fn approve(world: &mut World, id: Text) {
    send(world, json!({ "event": "resolve", "id": id.0, "approve": true }));
}

#[when("the log is read")]
fn log(world: &mut World) {
    let notices = world.notices.0.lock().unwrap().clone();
    world.answered(Ok(json!({ "notices": notices })));
}
