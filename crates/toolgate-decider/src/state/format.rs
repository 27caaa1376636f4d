//! The stored format: the key under which each field of the state is kept.
//!
//! Fields may be renamed freely, and keys never. A key that is absent leaves its field at its default, so a new
//! one needs no migration. A change to what a key means raises [`REVISION`], and gets a step in `session::migrate`.

mod codecs;

use std::ops::Not;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use toolgate_protocol::json::Key;
use toolgate_protocol::{Code, Decision, Verdict};

use self::codecs::{afresh, exact, plain};
use super::agents::{Agent, Agents, Children, OwnProfile, Stop};
use super::calls::Parked;
use super::clock::Setback;
use super::history::{Entry, History, Round, Stall};
use super::keys::{Batch, Keyed, OldKeys};
use super::{
    Approval, Charge, Concern, Debt, Denial, EndedRequest, EndedRequests, Flag, Grant, HostPolicy, LogHead, Meter,
    OldClaims, OpenCall, PendingRequest, Reservation, SessionState, Spent, Touched,
};

/// The version of a snapshot's layout. A release refuses a later one, since it would lose some of it.
pub const FORMAT: u64 = 2;
/// Counts the changes of meaning.
pub const REVISION: u32 = 2;

/// What a store keeps of a parked call, beside the request as approvers are shown it.
#[derive(Default)]
pub struct ParkedCall {
    /// Its phase is left out.
    pub open: Box<OpenCall>,
    pub concerns: Vec<Concern>,
    pub bytes: usize,
}

/// The first of its arguments: what was given, or else the default.
macro_rules! first {
    ($first:expr $(, $rest:expr)*) => {
        $first
    };
}

/// Implements `Serialize` and `Deserialize` from lines of `"key": field`. `as` names one of the `codecs`, and
/// `unless` a test of whether to leave the key out.
///
/// It reads straight into a default value, which takes far less of the module than serde's derive does.
macro_rules! stored {
    ($($type:ty $(= $blank:expr)? => { $($key:literal: $field:ident $(as $codec:ident)? $(unless $skip:path)?,)* })*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut map = serializer.serialize_map(None)?;
                $(if !first!($($skip(&self.$field),)? false) {
                    map.serialize_entry($key, &first!($($codec::write,)? plain::write)(&self.$field))?;
                })*
                map.end()
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Fields<'a>(&'a mut $type);

                impl<'de> Visitor<'de> for Fields<'_> {
                    type Value = ();

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str("an object")
                    }

                    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
                        while let Some(Key { text: key, .. }) = map.next_key()? {
                            match &*key {
                                $($key => self.0.$field = first!($($codec::read,)? plain::read)(&mut map)?,)*
                                _ => _ = map.next_value::<IgnoredAny>()?,
                            }
                        }
                        Ok(())
                    }
                }

                let mut value = first!($($blank,)? Self::default());
                deserializer.deserialize_map(Fields(&mut value))?;
                Ok(value)
            }
        }
    )*};
}

stored! {
    SessionState => {
        "now": now,
        "began": began,
        "serial": serial,
        "agents": agents,
        "calls": calls,
        "grants": grants,
        "keys": keys,
        "replacement": replacement,
        "log": log,
        "revision": revision,
        "replaced": replaced unless Option::is_none,
        "setback": setback unless Option::is_none,
        "checkouts": checkouts unless Vec::is_empty,
        "old_claims": old_claims unless OldClaims::is_empty,
        "old_keys": old_keys unless OldKeys::is_empty,
        "parked": parked unless Parked::is_empty,
        "ended": ended unless EndedRequests::is_empty,
        "host_policy": host_policy unless Option::is_none,
    }
    HostPolicy => { "digest": digest, "authored": authored, }
    EndedRequest => {
        "request": token,
        "serial": serial,
        "agent": agent,
        "id": id,
        "tool": tool,
        "state": state,
        "at": at,
        "by": by unless Option::is_none,
        "reason": reason unless Option::is_none,
        "edited": is_edited unless Not::not,
        "untold": is_untold unless Not::not,
    }
    LogHead => { "seq": seq, "hash": hash, }
    Setback => { "first": first, "latest": latest, }
    Grant => { "rule": rule, "expires_at": expires_at, }
    Keyed => { "key": key, "event": event, "answer": answer, }
    OldKeys => { "newer": newer, "older": older, }
    Batch => { "entries": entries, "answers": answers, "bytes": bytes, }

    Agents => { "running": running, "finished": finished, }
    Agent => {
        "id": id,
        "parent": parent,
        "depth": depth,
        "profile": profile,
        "budget": budget,
        "spent": spent,
        "has_free_turn": has_free_turn,
        "epoch": epoch,
        "last_input": last_input,
        "children": children,
        "history": history,
        "debt": debt,
        "stop": stop,
        "meters": meters,
        "marks": marks,
        "has_exited": has_exited,
    }
    OwnProfile => { "text": text, }
    Children => { "running": running, "finished": finished, }
    Stop = Stop { code: Code::RepeatCallLimit, reason: String::new(), limit: None } => {
        "code": code,
        "reason": reason,
        "limit": limit,
    }
    Spent => {
        "calls": calls,
        "calls_in_step": calls_in_step,
        "step_began": step_began,
        "turns": turns,
        "tokens": tokens,
        "cost": cost as exact,
        "is_unpriced": is_unpriced,
    }
    Meter => { "total": total as exact, "slots": slots, }
    Flag => { "is_raised": is_raised, "by": by, }
    Debt => {
        "owed": owed,
        "blank_replies": blank_replies,
        "withheld": withheld,
        "awaits_reply": awaits_reply,
        "has_called": has_called,
    }
    History => { "entries": entries, "runs": runs, "stall": stall, }
    Entry => { "serial": serial, "fingerprint": fingerprint, "at": at, "poll": poll, "outcome": outcome, }
    Stall => { "known": known, "since_news": since_news, "repeats": repeats, "counted": counted, }
    Round => { "serial": serial, "epoch": epoch, }

    OpenCall => {
        "serial": serial,
        "agent": agent,
        "id": id,
        "fingerprint": fingerprint,
        "untimed": untimed unless Option::is_none,
        "sends": sends,
        "phase": phase,
        "approval": approval,
        "hold": reservation,
    }
    Denial => { "epoch": epoch, "standing": standing, }
    PendingRequest = blank_request() => {
        "at": at,
        "call": call as afresh,
        "ask": ask,
        "shown": concerns,
        "bytes": bytes,
    }
    Concern => { "key": key, "role": role, "budget_of": budget_of, }
    Approval => { "lifted": lifted, "risk": risk, "role": role unless Option::is_none, }
    Reservation => {
        "serial": serial,
        "cost": cost as exact,
        "charges": charges,
        "spending": spending unless Vec::is_empty,
        "raised": raised,
        "promised": promised,
    }
    Charge => { "key": meter, "amount": amount as exact, "window": window, "at": at, }
    Touched => { "key": key, "flag": flag, }

    Parked => { "count": count, "bytes": bytes, "raising": raising, "deadline": first_deadline unless Option::is_none, }
    ParkedCall => { "call": open, "shown": concerns, "bytes": bytes, }
}

fn blank_request() -> PendingRequest {
    let ask = Decision::new(Verdict::Ask, Code::RiskThreshold, "");
    PendingRequest { at: 0, call: Default::default(), ask, concerns: Vec::new(), bytes: 0 }
}
