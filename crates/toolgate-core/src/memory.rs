//! Refuses work before memory runs out, since a failed allocation would trap and lose every session.

use toolgate_protocol::{Error, ErrorCode};

/// The cap where a host states none.
const DEFAULT_CAP: usize = 1 << 30;
/// Inputs up to this size are not worth measuring: the worst that they can become fits the headroom.
const SMALL_INPUT: usize = 16 << 10;
/// What compiling takes for each byte of a policy, with its aliases and braces expanded.
const POLICY_FACTOR: usize = 200;

pub struct Memory {
    pub cap: usize,
    in_use: fn() -> usize,
}

impl Memory {
    pub fn new(in_use: fn() -> usize) -> Self {
        Self { cap: DEFAULT_CAP, in_use }
    }

    /// The last quarter is kept for sessions that are open already, and half of that for gaps in the heap.
    fn check(&self, needed: usize, eighths: usize, refusal: &str) -> Result<(), Error> {
        if (self.in_use)().saturating_add(needed) <= self.cap / 8 * eighths {
            return Ok(());
        }
        let message = format!("The module has too little of its {} MiB left {refusal}.", self.cap >> 20);
        Err(Error::new(ErrorCode::OutOfMemory, message))
    }

    /// Whether there is room for a new session, registry or policy of this many bytes of text.
    pub fn admit_handle(&self, policy_bytes: usize) -> Result<(), Error> {
        self.check(policy_bytes.saturating_mul(POLICY_FACTOR), 6, "to open more. Close sessions, or raise the cap")
    }

    /// Whether there is room to parse this JSON and act on it.
    pub fn admit_input(&self, json: &[u8]) -> Result<(), Error> {
        let needed = if json.len() <= SMALL_INPUT { 0 } else { weight(json) };
        self.check(needed, 7, "for this input. Send a large result as a `digest`")
    }
}

/// A generous guess at what JSON takes once parsed: a few copies of its text, and far more for many small values.
fn weight(json: &[u8]) -> usize {
    let mut total = 0_usize;
    let mut is_in_string = false;
    let mut is_escaped = false;
    for &byte in json {
        total = total.saturating_add(match byte {
            b'{' if !is_in_string => 512,
            b',' | b'[' if !is_in_string => 64,
            _ => 6,
        });
        if byte == b'"' && !is_escaped {
            is_in_string = !is_in_string;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    total
}
