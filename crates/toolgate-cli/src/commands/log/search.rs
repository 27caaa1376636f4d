//! Finds decisions with the store's own search, which need not read every log.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use toolgate::store::{FoundLine, LogQuery, Store};
use toolgate::{Error, Verdict};

use super::entry::{self, Entry, Outcome, Sending};

/// A store with no index reads its logs for each page, so pages grow from the first size to the last.
const FIRST_PAGE: u32 = 256;
const MAX_PAGE: u32 = 65_536;

pub struct Search<'a> {
    pub query: LogQuery,
    pub outcomes: &'a [Outcome],
    /// The sessions that count, unless all do.
    pub sessions: Option<&'a [String]>,
}

impl Search<'_> {
    /// The latest entries that it finds, the oldest first.
    pub fn latest(&self, store: &dyn Store, limit: usize) -> Result<Vec<Entry>> {
        let mut found = Vec::new();
        for query in self.queries() {
            found.extend(self.follow(store, query, limit)?);
        }
        found.sort_by(|(a, a_seq), (b, b_seq)| (a.at, &a.session, a_seq).cmp(&(b.at, &b.session, b_seq)));
        found.drain(..found.len().saturating_sub(limit));
        Ok(found.into_iter().map(|(entry, _)| entry).collect())
    }

    /// A query has one verdict.
    fn queries(&self) -> Vec<LogQuery> {
        let mut verdicts: BTreeSet<Option<Verdict>> = self.outcomes.iter().map(|it| Some(it.verdict())).collect();
        if verdicts.is_empty() {
            verdicts.insert(None);
        }
        let mut queries = Vec::new();
        for verdict in verdicts {
            let mut query = self.query.clone();
            query.verdict = verdict;
            query.limit = FIRST_PAGE;
            queries.push(query);
        }
        queries
    }

    /// Reads pages until it has enough entries. Each comes with its place in its session's log.
    fn follow(&self, store: &dyn Store, mut query: LogQuery, limit: usize) -> Result<Vec<(Entry, u64)>> {
        let mut found = Vec::new();
        let mut claims = HashSet::new();
        loop {
            let page = store.search(&query).map_err(Error::Store)?;
            for line in &page {
                if let Some(entry) = self.entry_for(line)?
                    && !is_shown_by_its_claim(&entry, &mut claims)
                {
                    found.push((entry, line.seq));
                }
            }
            match page.last() {
                Some(last) if page.len() == query.limit as usize && found.len() < limit => query = query.after(last),
                _ => return Ok(found),
            }
            query.limit = MAX_PAGE.min(query.limit * 4);
        }
    }

    fn entry_for(&self, line: &FoundLine) -> Result<Option<Entry>> {
        if self.sessions.is_some_and(|ids| !ids.contains(&line.session)) {
            return Ok(None);
        }
        Ok(entry::of_found(line)?.filter(|entry| self.outcomes.is_empty() || self.outcomes.contains(&entry.verdict)))
    }
}

/// A call that is allowed and then claimed has two lines, and must not look like two payments. The claim is met first.
fn is_shown_by_its_claim(entry: &Entry, claims: &mut HashSet<(String, Option<String>, String, String)>) -> bool {
    let Some(Sending { agent, id, is_claim }) = &entry.sending else { return false };
    if entry.verdict != Outcome::Allow {
        return false;
    }
    let call = (entry.session.clone(), agent.clone(), id.clone(), entry.call.clone());
    if *is_claim {
        claims.insert(call);
        return false;
    }
    // A candidate's verdict is only in the first line.
    claims.remove(&call) && entry.candidate.is_none()
}

/// What became of an ask is in later lines of its session.
pub fn add_answers(store: &dyn Store, entries: &mut [Entry]) -> Result<()> {
    let mut asks: Vec<&mut Entry> = entries.iter_mut().filter(|entry| entry.request.is_some()).collect();
    asks.sort_by(|a, b| a.session.cmp(&b.session));
    for own in asks.chunk_by_mut(|a, b| a.session == b.session) {
        let Some(id) = own.first().map(|entry| entry.session.clone()) else { continue };
        let whole = entry::of_session(&id, &Default::default(), &store.log(&id).map_err(Error::Store)?)?;
        for ask in own {
            ask.answer = whole.iter().find(|entry| entry.request == ask.request).and_then(|entry| entry.answer.clone());
        }
    }
    Ok(())
}
