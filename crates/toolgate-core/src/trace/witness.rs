//! Gives a logged session's answers again, as far as this build and this policy can.
//!
//! An answer depends on the code, the policy and every earlier event of its session. So another answer is
//! a fault only while this build and this policy wrote the whole session. Another build's lines are
//! still tried, since most get the same answer. Once a line ran under a policy that is not at hand, or cannot be read,
//! the state that followed is unknown, and so is every later answer.

use std::rc::Rc;

use serde_json::Value;
use toolgate_protocol::ChainOnlyCause;

use super::audit::{Exchange, Line};
use super::policies::Policies;
use toolgate_decider::json::answer_text;
use toolgate_decider::session::log::{BUILD, FORMAT};
use toolgate_decider::text::{quote, visible};
use toolgate_decider::{Policy, Session};

/// The most characters of an answer that a message shows.
const MAX_SHOWN_CHARS: usize = 400;

pub enum Witness {
    Following {
        session: Box<Session>,
        /// The first that any line of the session has had.
        excuse: Option<Excuse>,
    },
    Lost(Doubt),
}

/// Why an answer may come out otherwise, though nobody has changed the log.
pub enum Excuse {
    OtherBuild(Option<String>),
    Redacted,
    /// What a candidate has counted stays in the session.
    UnknownCandidate,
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
        Self::Following { session: Session::new(policy).into(), excuse: None }
    }

    pub fn after_fault() -> Self {
        let message = "An earlier line of the session has a fault.".into();
        Self::Lost(Doubt { cause: ChainOnlyCause::EarlierFault, message })
    }

    /// Takes the session's next line, whose place in the chain has been checked.
    pub fn hear(&mut self, line: &Line<'_>, policies: &Policies) -> Testimony {
        let (session, excuse) = match self {
            Self::Following { session, excuse } => (session, excuse),
            Self::Lost(doubt) => return Testimony::CannotTell(doubt.clone()),
        };
        let is_own_line = line.build.as_deref() == Some(BUILD);
        if !is_own_line {
            excuse.get_or_insert_with(|| Excuse::OtherBuild(line.build.clone()));
        }
        let exchange = match &line.exchange {
            Ok(exchange) => exchange,
            // This build writes nothing that it cannot read.
            Err(cause) if is_own_line => return Testimony::Fault(cause.clone()),
            Err(cause) if line.format == FORMAT => return self.lose(ChainOnlyCause::UnknownEvent, cause.clone()),
            Err(cause) => return self.lose(ChainOnlyCause::UnknownFormat, cause.clone()),
        };
        let Exchange { policy, event, answer, is_redacted, readings, candidate } = exchange;
        if !move_to_policy(session, exchange, policies) {
            let (logged, own) = (quote(policy), session.policy_for(event));
            return self.lose(
                ChainOnlyCause::OtherPolicy,
                format!("The line's policy has the digest {logged}, and this one {own}."),
            );
        }
        let in_shadow = candidate.as_deref().and_then(|digest| policies.find(digest));
        if *is_redacted {
            excuse.get_or_insert(Excuse::Redacted);
        } else if candidate.is_some() && in_shadow.is_none() {
            excuse.get_or_insert(Excuse::UnknownCandidate);
        }
        session.relive(readings, in_shadow);

        let again = answer_text(&session.handle(event.clone()));
        if again == *answer {
            return Testimony::SameAnswer;
        }
        let (logged, given) = (visible(answer, MAX_SHOWN_CHARS), visible(&again, MAX_SHOWN_CHARS));
        let (cause, why) = match excuse {
            None => return Testimony::Fault(format!("The log has the answer {logged}, but the policy gives {given}.")),
            Some(Excuse::Redacted) => (ChainOnlyCause::Redacted, "has had values redacted".into()),
            Some(Excuse::UnknownCandidate) => {
                (ChainOnlyCause::OtherPolicy, "had a candidate that was not given".into())
            }
            Some(Excuse::OtherBuild(build)) => {
                let is_same_verdict = verdict(answer) == verdict(&again);
                let cause = if is_same_verdict { ChainOnlyCause::OtherDetails } else { ChainOnlyCause::OtherVerdict };
                match build {
                    Some(build) => (cause, format!("ran on build `{}`", quote(build))),
                    None => (cause, "ran on a build that does not name itself".into()),
                }
            }
        };
        let message = format!("The session {why}. The log has {logged}, and build `{BUILD}` gives {given}.");
        Testimony::CannotTell(Doubt { cause, message })
    }

    fn lose(&mut self, cause: ChainOnlyCause, message: String) -> Testimony {
        let doubt = Doubt { cause, message };
        *self = Self::Lost(doubt.clone());
        Testimony::CannotTell(doubt)
    }
}

/// Puts the session under the line's policy, as a deploy or a rollout did, and tells whether that could be done.
fn move_to_policy(session: &mut Session, exchange: &Exchange<'_>, policies: &Policies) -> bool {
    let is_under_it = |session: &Session| exchange.policy.parse() == Ok(session.policy_for(&exchange.event));
    if !is_under_it(session)
        && let Some(policy) = policies.find(exchange.policy)
    {
        _ = session.reopen_with(policy);
    }
    is_under_it(session)
}

/// The parts of an answer that say whether the event went ahead, and why.
fn verdict(answer: &str) -> [Option<Value>; 4] {
    let answer: Value = serde_json::from_str(answer).unwrap_or_default();
    ["/decision", "/code", "/would", "/error/code"].map(|part| answer.pointer(part).cloned())
}
