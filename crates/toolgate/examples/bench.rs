//! The Rust host's side of `cargo xtask bench`: a typed event in, and a typed answer out.

#[path = "../../../tests/bench/rounds.rs"]
mod rounds;

use toolgate::{Body, Call, Event, Policy, Verdict};

fn main() -> anyhow::Result<()> {
    let (policy, requests) = rounds::work::<String>()?;
    let session = Policy::from_text(&policy)?.open()?;
    let mut events: Vec<Event> = requests.into_iter().map(|it| Call::new("", it.tool, it.args).into()).collect();

    let mut serial = 0_u64;
    rounds::serve(&mut events, |event| {
        serial += 1;
        if let Body::Call(call) = &mut event.body {
            call.id = format!("call_{serial}");
        }
        Ok(session.handle(event)?.decision().is_some_and(|it| it.decision == Verdict::Allow))
    })
}
