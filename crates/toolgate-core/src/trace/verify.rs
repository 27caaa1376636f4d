//! Finds what has been changed in an audit log or removed from it, and says how far each line was checked.

use std::collections::BTreeMap;

use toolgate_protocol::{ChainOnly, Coverage, Error, ErrorCode, FullReport, TraceNote, Verification};

use super::Place;
use super::audit::{Chain, Line, name};
use super::playback::Playback;
use super::policies::Policies;
use super::witness::{Doubt, Testimony, Witness};

pub struct Auditor {
    pub policies: Policies,
    /// Those that no session has been compared with yet.
    heads: BTreeMap<String, String>,
    limit: usize,
    /// Where the latest line was.
    last: Option<(String, u64)>,
    report: Verification,
    coverage: Coverage,
}

impl Auditor {
    pub fn new(playback: &Playback, heads: BTreeMap<String, String>) -> Self {
        let (policies, limit) = (Policies::new(playback.policy.given.clone()), playback.limit);
        Self { policies, heads, limit, last: None, report: Verification::default(), coverage: Coverage::default() }
    }

    pub fn check(&mut self, chain: &mut Chain, place: Place<'_>, line: &Line<'_>) {
        let broken_link = line.broken_link(chain);
        let witness = chain.witness.get_or_insert_with(|| Witness::new(self.policies.given.clone()));
        let testimony = match broken_link {
            Some(fault) => Testimony::Fault(fault),
            None => witness.hear(line, &self.policies),
        };
        match testimony {
            Testimony::SameAnswer => self.report.reproduced += 1,
            Testimony::CannotTell(doubt) => self.count_chain_only(place, doubt),
            Testimony::Fault(fault) => {
                *witness = Witness::after_fault();
                self.fault(place, fault);
            }
        }
    }

    fn count_chain_only(&mut self, place: Place<'_>, Doubt { cause, message }: Doubt) {
        self.coverage.chain_only += 1;
        match self.coverage.causes.iter_mut().find(|known| known.cause == cause) {
            Some(known) => known.lines += 1,
            None => self.coverage.causes.push(ChainOnly::new(cause, place.note(message))),
        }
    }

    /// Compares a session's last line with its head, if that is known.
    pub fn end(&mut self, Chain { session, head, file, line, .. }: &Chain) {
        self.last = Some((file.clone(), *line));
        let Some(expected) = session.as_ref().and_then(|id| self.heads.remove(id)) else { return };
        self.report.anchored += 1;
        if expected.parse() != Ok(head.hash) {
            let message = format!(
                "The log of {} ends here, at entry {}, which is not its head: its tail was removed or rewritten.",
                name(session.as_deref()),
                head.seq
            );
            self.fault(Place { file, line: *line }, message);
        }
    }

    pub fn fault(&mut self, place: Place<'_>, message: String) {
        self.report.failed += 1;
        if self.report.faults.len() < self.limit {
            self.report.faults.push(place.note(message));
        }
    }

    /// Adds what was found to a report.
    pub fn finish(mut self, full: &mut FullReport) -> Result<(), Error> {
        let no_log = || {
            Error::new(ErrorCode::BadTrace, "Only an audit log can be verified, and the input holds no line of one.")
        };
        let (file, line) = self.last.take().ok_or_else(no_log)?;
        for session in std::mem::take(&mut self.heads).keys() {
            let message = format!("The log holds nothing of {}, which has a head.", name(Some(session)));
            self.fault(Place { file: &file, line }, message);
        }
        // A program that knows nothing of `coverage` must not take "no faults" for "every answer is right".
        if let Some(ChainOnly { first, .. }) = self.coverage.causes.first() {
            let message = format!(
                "Not every answer was checked. Lines checked only by their hashes, from this one on: {}.",
                self.coverage.chain_only
            );
            full.report.warnings.push(TraceNote { message, ..first.clone() });
        }
        self.coverage.judged_again = self.report.reproduced;
        full.report.verification = Some(self.report);
        full.coverage = Some(self.coverage);
        Ok(())
    }
}
