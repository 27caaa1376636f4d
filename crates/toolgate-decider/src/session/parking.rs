//! Pending calls that a store keeps in rows of their own, so that an event costs the same however many wait.
//!
//! The rest of the snapshot, its *head*, only counts them. Before an event, [`Session::wanted_for`] tells which
//! rows the event could touch. After it, [`Session::park`] takes the pending calls out again and tells which rows
//! have changed. The answer is the one that the whole session would give.

use toolgate_protocol::{Body, Change, Error, Event, LogEntry, Pending, ROOT, RequestRow, WantedRequests};

use super::Session;
use crate::digest::{Digest, Hasher};
use crate::json::json;
use crate::render::errors;
use crate::sort::sort_and_dedup;
use crate::state::{self, MAX_PENDING, MAX_PENDING_BYTES, OpenCall, ParkedCall, PendingRequest, Phase};

/// The rows that a session has taken from its store for one event.
pub struct Unparked {
    /// What the store has been asked for.
    wanted: WantedRequests,
    /// The place of each, with its state and its body.
    rows: Vec<(u64, String, String)>,
    /// The head held pending calls itself, as one does that was stored whole. Any rows then only list them.
    was_whole: bool,
    /// The serials of the calls that were approved and unclaimed. Each may have a row that lists it.
    approved: Vec<u64>,
}

/// What a row can be found by.
enum RowKey<'a> {
    Call { agent: &'a str, id: &'a str },
    Fingerprint(Digest),
    Token(&'a str),
    Agent(&'a str),
}

impl RowKey<'_> {
    /// Rows hold this, so what goes into it never changes. Should two be alike, one row too many is read.
    fn text(&self) -> String {
        let mut hasher = Hasher::default();
        match *self {
            Self::Call { agent, id } => hasher.text("call").text(agent).text(id),
            Self::Fingerprint(digest) => hasher.text("fingerprint").number(digest.short()),
            Self::Token(token) => hasher.text("token").text(token),
            Self::Agent(agent) => hasher.text("agent").text(agent),
        };
        hasher.finish().short_hex()
    }
}

impl Session {
    pub(crate) fn begin_unparking(&self) -> Unparked {
        let was_whole = !self.state.calls.pending().is_empty();
        Unparked {
            wanted: WantedRequests::default(),
            rows: Vec::new(),
            was_whole,
            approved: self.unclaimed_approvals(),
        }
    }

    fn unclaimed_approvals(&self) -> Vec<u64> {
        let is_unclaimed = |open: &&OpenCall| matches!(open.phase, Phase::Allowed) && open.approval.is_some();
        self.state.calls.all().into_iter().filter(is_unclaimed).map(|open| open.serial).collect()
    }

    /// Whether a parked call may have expired by this time.
    pub(crate) fn may_have_expiries(&self, at: u64) -> bool {
        self.state.parked.first_deadline.is_some_and(|deadline| self.state.clock().max(at) > deadline)
    }

    /// Every call that is still parked.
    pub(crate) fn all_wanted(&self, unparked: &Unparked) -> Option<WantedRequests> {
        let mut wanted = WantedRequests::default();
        wanted.oldest = (self.state.parked.count + unparked.rows.len()) as u32;
        (!self.state.parked.is_empty()).then_some(wanted)
    }

    /// The parked calls that an event could touch, unless the store has been asked for them all.
    pub(crate) fn wanted_for(&self, event: &Event, unparked: &mut Unparked) -> Option<WantedRequests> {
        if self.state.parked.is_empty() {
            return None;
        }
        let wanted = self.touched_by(event, self.state.parked.count + unparked.rows.len());
        if wanted.keys == unparked.wanted.keys && wanted.oldest <= unparked.wanted.oldest {
            return None;
        }
        unparked.wanted = wanted.clone();
        Some(wanted)
    }

    /// `rows` is how many the store has.
    fn touched_by(&self, event: &Event, rows: usize) -> WantedRequests {
        let agent = event.agent.as_deref().unwrap_or(ROOT);
        let mut wanted = WantedRequests::default();
        let mut want = |key: RowKey<'_>| wanted.keys.push(key.text());
        // What the event could add to the weight of the pending calls, if it could make a request.
        let mut added_bytes = None;
        match &event.body {
            Body::Call(call) => {
                want(RowKey::Call { agent, id: &call.id });
                if self.context.match_retries {
                    want(RowKey::Fingerprint(state::fingerprint(call)));
                    if let Some(untimed) = state::untimed(call) {
                        want(RowKey::Fingerprint(untimed));
                    }
                }
                added_bytes = Some(state::weight(call));
            }
            Body::Resolve(resolve) => {
                match (&resolve.id, &resolve.request) {
                    (Some(id), _) => want(RowKey::Call { agent, id }),
                    (None, token) => want(RowKey::Token(token.as_deref().unwrap_or_default())),
                }
                added_bytes = Some(state::weight(&super::edited(Default::default(), resolve)));
            }
            Body::Result(result) => want(RowKey::Call { agent, id: &result.id }),
            Body::GiveBack(given) => want(RowKey::Call { agent, id: &given.id }),
            Body::Expire(expire) => want(RowKey::Token(&expire.request)),
            Body::Exit => {
                for ended in self.state.agents.get(agent).iter().flat_map(|it| self.state.agents.subtree(it)) {
                    want(RowKey::Agent(&ended));
                }
            }
            _ => {}
        }

        let bears_on_proofs =
            self.state.parked.raising > 0 && matches!(event.body, Body::Call(_) | Body::Resolve(_) | Body::Result(_));
        let ends_deadlines = event.at.is_some_and(|at| self.state.is_set_back_by(at));
        let pending_bytes = self.state.parked.bytes + self.state.calls.pending_bytes;
        let may_be_too_heavy = added_bytes.is_some_and(|added| pending_bytes + added > MAX_PENDING_BYTES);
        if bears_on_proofs || ends_deadlines || may_be_too_heavy {
            wanted.oldest = rows as u32;
        } else if added_bytes.is_some() && rows >= MAX_PENDING {
            wanted.oldest = 1;
        }
        sort_and_dedup(&mut wanted.keys);
        wanted
    }

    /// Takes back the rows that the store has found: the state and the body of each.
    pub(crate) fn unpark(&mut self, rows: Vec<(String, String)>, unparked: &mut Unparked) -> Result<(), Error> {
        for (state, body) in rows {
            if !unparked.rows.iter().any(|(_, known, _)| *known == state) {
                let place = self.unpark_one(&state, &body)?;
                unparked.rows.push((place, state, body));
            }
        }
        Ok(())
    }

    /// Takes back one call, and gives the place of its row.
    pub(super) fn unpark_one(&mut self, state: &str, body: &str) -> Result<u64, Error> {
        let corrupt = |error: serde_json::Error| errors::corrupt_snapshot(&error);
        let ParkedCall { mut open, concerns, bytes } = serde_json::from_str(state).map_err(corrupt)?;
        let request: PendingRequest = serde_json::from_str(body).map_err(corrupt)?;
        let is_expected = !self.state.parked.is_empty()
            && state::fingerprint(&request.call) == open.fingerprint
            && self.state.agents.get(&open.agent).is_some()
            && self.state.calls.get(&open.agent, &open.id).is_none();
        if !is_expected {
            return Err(errors::requests_do_not_match());
        }
        open.phase = Phase::Pending(Box::new(PendingRequest { concerns, bytes, ..request }));
        let place = open.serial;
        self.state.parked.remove(&open);
        self.state.calls.put(open);
        Ok(place)
    }

    /// Takes every pending call out, and gives what the store has to write. `approved` are the requests that have
    /// been approved since the session was read, by the serials of their calls.
    pub(crate) fn park(&mut self, unparked: Unparked, approved: Vec<(u64, Pending)>, entries: Vec<LogEntry>) -> Change {
        let Unparked { mut rows, was_whole, approved: listed, .. } = unparked;
        let unclaimed = self.unclaimed_approvals();
        let mut put = Vec::new();
        for (place, pending) in approved.into_iter().filter(|(place, _)| unclaimed.contains(place)) {
            let mut row = listing_of(place, &pending);
            row.approved = true;
            put.retain(|earlier: &RequestRow| earlier.place != place);
            put.push(row);
        }
        while let Some(open) = self.state.calls.take_oldest_pending() {
            self.state.parked.add(&open);
            let Some(row) = row_of(open) else { continue };
            let earlier = rows.iter().position(|(place, ..)| *place == row.place).map(|index| rows.swap_remove(index));
            if !earlier.is_some_and(|(_, state, body)| Some(state) == row.state && body == row.body) {
                put.push(row);
            }
        }
        let mut change = Change::new(self.snapshot(), entries, self.context.labels.clone());
        change.clear = was_whole;
        change.delete = rows.into_iter().map(|(place, ..)| place).collect();
        change.delete.extend(listed.into_iter().filter(|place| !unclaimed.contains(place)));
        change.put = put;
        change
    }
}

fn row_of(mut open: Box<OpenCall>) -> Option<RequestRow> {
    let Phase::Pending(request) = std::mem::take(&mut open.phase) else { return None };
    let PendingRequest { at, call, ask, concerns, bytes } = *request;
    let token = ask.request.clone()?;
    let keys = [
        RowKey::Call { agent: &open.agent, id: &open.id },
        RowKey::Fingerprint(open.retry_fingerprint()),
        RowKey::Token(&token),
        RowKey::Agent(&open.agent),
    ];
    let keys = keys.iter().map(RowKey::text).collect();
    let mut row = listing_of(open.serial, &Pending { request: token, agent: open.agent.clone(), at, call, ask });
    row.keys = keys;
    row.state = Some(json(&ParkedCall { open, concerns, bytes }));
    Some(row)
}

/// As much of a row as lists its request.
fn listing_of(place: u64, pending: &Pending) -> RequestRow {
    let mut row = RequestRow::default();
    row.place = place;
    row.request.clone_from(&pending.request);
    row.at = pending.at;
    row.expires_at = pending.ask.expires_at;
    row.body = json(pending);
    row
}
