//! How native.js drives an engine in another process, so that its rounds interleave with the rest.

use std::io::stdin;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

#[derive(Deserialize)]
pub struct Request {
    pub tool: String,
    pub args: Map<String, Value>,
}

/// The first line of input: the rules in the engine's own terms, and the requests.
pub fn work<Rules: DeserializeOwned>() -> Result<(Rules, Vec<Request>)> {
    Ok(serde_json::from_str(&stdin().lines().next().context("no work was given")??)?)
}

/// For each further line, decides every request, and prints the verdicts and the time that they took.
pub fn serve<T>(requests: &mut [T], mut decide: impl FnMut(&mut T) -> Result<bool>) -> Result<()> {
    for _ in stdin().lines() {
        let start = Instant::now();
        let verdicts = requests.iter_mut().map(&mut decide).collect::<Result<Vec<_>>>()?;
        let micros = start.elapsed().as_secs_f64() * 1e6;
        println!("{}", json!({ "verdicts": verdicts, "micros": micros }));
    }
    Ok(())
}
