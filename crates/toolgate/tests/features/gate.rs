//! Steps on the approval gate.

use std::io::{self, BufReader, Cursor, Read, Write};
use std::sync::{Arc, Mutex};

use cucumber::{given, when};
use serde_json::{Value, from_value, json};
use toolgate::protocol::Approval;
use toolgate::{ApprovalGate, Error};

use crate::{Text, World};

#[derive(Default)]
pub struct Gate {
    settings: Approval,
    input: Keyboard,
    screen: Screen,
    built: Option<ApprovalGate>,
}

#[derive(Clone, Default)]
struct Keyboard {
    typed: Cursor<String>,
    broken: bool,
}

impl Read for Keyboard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.broken { Err(io::Error::other("unplugged")) } else { self.typed.read(buffer) }
    }
}

#[derive(Clone, Default)]
struct Screen(Arc<Mutex<Vec<u8>>>);

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[given(regex = "^an approval gate with (.*)$")]
fn gate(world: &mut World, settings: Value) {
    world.gate.settings = from_value(settings).unwrap();
}

#[given(regex = r#"^the person types (".*")$"#)]
fn types(world: &mut World, text: Text) {
    world.gate.input.typed = Cursor::new(text.0);
}

#[given("the input fails")]
fn input_fails(world: &mut World) {
    world.gate.input.broken = true;
}

#[when(regex = "^the gate is asked about (.*)$")]
fn ask(world: &mut World, call: Value) {
    let Gate { settings, input, screen, built } = &mut world.gate;
    let gate = built.get_or_insert_with(|| {
        ApprovalGate::with_streams(settings.clone(), BufReader::new(input.clone()), screen.clone())
    });
    let answer = call["risk"].as_str().unwrap_or("low").parse().map_err(Error::Request).map(|risk| {
        let args = call["args"].as_object().cloned().unwrap_or_default();
        let flagged = call["requires_approval"] == true;
        let approved = gate.approved(call["tool"].as_str().unwrap(), &args, risk, flagged);
        let prompt = String::from_utf8(std::mem::take(&mut screen.0.lock().unwrap())).unwrap();
        json!({
            "approved": approved,
            "prompted": !prompt.is_empty(),
            "prompt": prompt,
            "last_decision": gate.last_decision(),
        })
    });
    world.answered(answer);
}
