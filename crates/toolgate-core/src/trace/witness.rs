//! Gives a logged session's answers again, as far as this build and this policy can.
//!
//! An answer depends on the code, the policy and every earlier event of its session. So another answer is
//! a fault only while this build and this policy wrote the whole session. Another build's lines are
//! still tried, since most get the same answer. Once a line ran under another policy or cannot be read,
//! the state that followed is unknown, and so is every later answer.

use std::rc::Rc;

use serde_json::Value;
use toolgate_protocol::ChainOnlyCause;

use super::audit::{Exchange, Line};
use toolgate_decider::json::answer_text;
use toolgate_decider::session::log::{BUILD, FORMAT};
use toolgate_decider::text::{quote, visible};
use toolgate_decider::{Policy, Session};

/// The most characters of an answer that a message shows.
const MAX_SHOWN_CHARS: usize = 400;

pub enum Witness {
    Following {
        session: Box<Session>,
        /// The first other build that wrote a line of the session, in words.
        other_build: Option<String>,
    },
    Lost(Doubt),
}

/// Why a line's answer could not be checked.
#[derive(Clone)]
pub struct Doubt {
    pub cause: ChainOnlyCause,
    pub message: String,
}

pub enum Testimony {
    SameAnswer,
    CannotTell(Doubt),
    Fault(String),
}

impl Witness {
    pub fn new(policy: Rc<Policy>) -> Self {
        Self::Following { session: Session::new(policy).into(), other_build: None }
    }

    pub fn after_fault() -> Self {
        let message = "An earlier line of the session has a fault.".into();
        Self::Lost(Doubt { cause: ChainOnlyCause::EarlierFault, message })
    }

    /// Takes the session's next line, whose place in the chain has been checked.
    pub fn hear(&mut self, line: &Line<'_>) -> Testimony {
        let (session, other_build) = match self {
            Self::Following { session, other_build } => (session, other_build),
            Self::Lost(doubt) => return Testimony::CannotTell(doubt.clone()),
        };
        let is_own_line = line.build.as_deref() == Some(BUILD);
        if !is_own_line && other_build.is_none() {
            *other_build = Some(match &line.build {
                Some(build) => format!("build `{}`", quote(build)),
                None => "a build that does not name itself".into(),
            });
        }
        let Exchange { policy, event, answer } = match &line.exchange {
            Ok(exchange) => exchange,
            // This build writes nothing that it cannot read.
            Err(cause) if is_own_line => return Testimony::Fault(cause.clone()),
            Err(cause) if line.format == FORMAT => return self.lose(ChainOnlyCause::UnknownEvent, cause.clone()),
            Err(cause) => return self.lose(ChainOnlyCause::UnknownFormat, cause.clone()),
        };
        let own_policy = session.policy_for(event);
        if policy.parse() != Ok(own_policy) {
            let message = format!("The line's policy has the digest {}, and this one {own_policy}.", quote(policy));
            return self.lose(ChainOnlyCause::OtherPolicy, message);
        }

        let again = answer_text(&session.handle(event.clone()));
        if again == *answer {
            return Testimony::SameAnswer;
        }
        let (logged, given) = (visible(answer, MAX_SHOWN_CHARS), visible(&again, MAX_SHOWN_CHARS));
        let Some(build) = other_build else {
            return Testimony::Fault(format!("The log has the answer {logged}, but the policy gives {given}."));
        };
        let is_same_verdict = verdict(answer) == verdict(&again);
        Testimony::CannotTell(Doubt {
            cause: if is_same_verdict { ChainOnlyCause::OtherDetails } else { ChainOnlyCause::OtherVerdict },
            message: format!("The session ran on {build}. The log has {logged}, and build `{BUILD}` gives {given}."),
        })
    }

    fn lose(&mut self, cause: ChainOnlyCause, message: String) -> Testimony {
        let doubt = Doubt { cause, message };
        *self = Self::Lost(doubt.clone());
        Testimony::CannotTell(doubt)
    }
}

/// The parts of an answer that say whether the event went ahead, and why.
fn verdict(answer: &str) -> [Option<Value>; 4] {
    let answer: Value = serde_json::from_str(answer).unwrap_or_default();
    ["/decision", "/code", "/would", "/error/code"].map(|part| answer.pointer(part).cloned())
}
