//! Writes JSON.

use std::io::{self, Write};

use serde::Serialize;
use toolgate_protocol::{Answer, Error, Failure};

/// Adds a value's JSON to `out`.
pub fn write_json(value: &impl Serialize, out: &mut Vec<u8>) {
    // Writing the protocol's types to memory cannot fail. If it did, no host would read the remains as an allow.
    _ = serde_json::to_writer(Bytes(out), value);
}

/// A value's JSON. One writer for everything also means one copy of each type's code in the module.
pub fn json(value: &impl Serialize) -> String {
    let mut out = Vec::with_capacity(128);
    write_json(value, &mut out);
    String::from_utf8(out).unwrap_or_default()
}

/// The same for an answer. It is not generic, so that it is compiled with this crate's care for speed.
pub fn write_answer(answer: &Answer, out: &mut Vec<u8>) {
    write_json(answer, out);
}

/// An answer or an error, as it goes over the wire.
pub fn answer_text(answer: &Result<Answer, Error>) -> String {
    match answer {
        Ok(answer) => json(answer),
        Err(error) => json(&Failure { error: error.clone() }),
    }
}

/// Most of what serde_json writes is one quote or comma at a time, and in WebAssembly each copy is a call to the runtime.
struct Bytes<'a>(&'a mut Vec<u8>);

impl Write for Bytes<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match bytes {
            [byte] => self.0.push(*byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
