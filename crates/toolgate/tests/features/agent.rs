//! A scripted agent loop on a virtual clock, and the figures that it reaches.

use std::time::SystemTime;

use cucumber::gherkin::Step;
use cucumber::when;
use serde::Serialize;
use serde_json::{Value, json};
use toolgate::protocol::Usage;
use toolgate::{Body, Call, Context, Decision, Event, Receipt, Response, Session, Spawn, Turn, Verdict};

use crate::World;

struct Row {
    times: u32,
    input: u64,
    seconds: u64,
    action: String,
}

#[derive(Default, Serialize)]
struct Run {
    outcome: Value,
    turns: u32,
    calls: u32,
    children: u32,
    peak_input: u64,
    depth: u32,
    minutes: u64,
    tokens: u64,
    refusals: u32,
    refusal: Option<Decision>,
    /// The wrapper stamps the real time, so the virtual clock counts from that.
    epoch: u64,
    seconds: u64,
    spawns: u32,
}

#[when("an agent follows the script:")]
fn follow(world: &mut World, step: &Step) {
    let row = |cells: &Vec<String>| Row {
        times: cells[0].parse().unwrap(),
        input: cells[1].parse().unwrap(),
        seconds: cells[2].parse().unwrap(),
        action: cells[3].clone(),
    };
    let script: Vec<_> = step.table().unwrap().rows[1..].iter().map(row).collect();
    let session = world.policy().session(Context::default()).unwrap();
    let epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let mut run = Run { epoch, ..Run::default() };
    let exit = run.agent(&session, &script, 0);
    run.outcome = exit.stop_reason.map_or(json!("finished"), |code| json!(code));
    run.tokens = exit.totals.unwrap().tokens;
    run.minutes = run.seconds / 60;
    world.answered(Ok(run));
}

impl Run {
    fn agent(&mut self, session: &Session, script: &[Row], depth: u32) -> Receipt {
        self.depth = self.depth.max(depth);
        for (row, count) in script.iter().flat_map(|row| (1..=row.times).map(move |count| (row, count))) {
            self.seconds += row.seconds;
            if self.turn(session, row) == Verdict::Stop
                || self.act(session, &row.action.replace("{n}", &count.to_string()), script, depth) == Verdict::Stop
            {
                break;
            }
        }
        session.report(self.timed(Body::Exit)).unwrap()
    }

    fn turn(&mut self, session: &Session, row: &Row) -> Verdict {
        let input_tokens = Some(row.input);
        let verdict = self.count(session.decide(self.timed(Turn { input_tokens, input_chars: None })));
        if verdict == Verdict::Allow {
            self.turns += 1;
            self.peak_input = self.peak_input.max(row.input);
            let usage = Some(Usage { input_tokens, ..Usage::default() });
            session.report(self.timed(Response { usage, ..Response::default() })).unwrap();
        }
        verdict
    }

    fn act(&mut self, session: &Session, action: &str, script: &[Row], depth: u32) -> Verdict {
        match action.split_once(' ').unwrap_or((action, "")) {
            ("answer", "") => Verdict::Allow,
            (end @ ("run" | "fail"), command) => {
                let args = [("command".into(), command.into())].into_iter().collect();
                let outcome = session.run(Call::new("", "bash", args), |_| {
                    self.calls += 1;
                    if end == "run" { Ok("ok") } else { Err("it failed") }
                });
                self.count(outcome.decision)
            }
            ("delegate", what) => {
                self.spawns += 1;
                let child = format!("agent-{}", self.spawns);
                let spawn = Spawn { child: child.clone(), ..Spawn::default() };
                let verdict = self.count(session.decide(self.timed(spawn)));
                if verdict == Verdict::Allow {
                    self.children += 1;
                    let brief = [Row { times: 1, input: 1000, seconds: 0, action: "answer".into() }];
                    self.agent(&session.for_agent(child), if what == "all" { script } else { &brief }, depth + 1);
                }
                verdict
            }
            _ => panic!("unknown action `{action}`"),
        }
    }

    fn timed(&self, event: impl Into<Event>) -> Event {
        event.into().at(self.epoch + self.seconds * 1000)
    }

    fn count(&mut self, decision: Decision) -> Verdict {
        let verdict = decision.decision;
        if verdict != Verdict::Allow {
            self.refusals += 1;
            self.refusal.get_or_insert(decision);
        }
        verdict
    }
}
