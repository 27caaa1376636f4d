//! Finds the allow rules that remove the most prompts.
//!
//! Each prompt says what it needs. At the end, `wording` settles which commands go by their kind and which by
//! name, `choice` takes the best rules, and each prompt is judged again under those, so that the counts are true.

mod choice;
mod wording;

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use toolgate_decider::Policy;
use toolgate_decider::decide::{Need, Offer};
use toolgate_decider::pattern::Pattern;
use toolgate_decider::session::{Prompt, Retrial};
use toolgate_decider::sort::sort_by;
use toolgate_protocol::{Body, Decision, Event, ROOT, Suggestion, Suggestions, Verdict};

use self::choice::Wants;
use self::wording::Wording;
use super::player::Player;

/// Past this many different prompts the rarest are forgotten, so a count may come out low but never high.
const MAX_PROMPTS: usize = 20_000;
/// The room for calls to judge again. One that does not fit counts only for the very rules that it needs.
const MAX_RETRIAL_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Suggester {
    report: Suggestions,
    /// How many prompts had just these needs.
    prompts: HashMap<Vec<Need>, u64>,
    retrials: HashMap<Retrial, Tally>,
    retrial_bytes: usize,
    /// What would let through a call that a person refused, and so is never suggested.
    refused: HashSet<Offer>,
}

/// The prompts that one call gave.
struct Tally {
    /// With the descriptions of its agent's tools.
    policy: Rc<Policy>,
    prompts: u64,
    needs: Option<Vec<Need>>,
}

/// What a list of suggestions removes.
struct Removed {
    /// For each suggestion: the prompts that it and those before it remove.
    so_far: Vec<u64>,
    /// Prompts that had no rule of their own.
    without_rule: u64,
}

impl Suggester {
    pub fn decided(&mut self, player: &mut Player, event: &Event, decision: &Decision) {
        if decision.decision != Verdict::Ask {
            return;
        }
        self.report.prompts += 1;
        let prompt = match &event.body {
            Body::Call(call) => player.session().prompt(event.agent.as_deref().unwrap_or(ROOT), call),
            _ => None,
        };
        let Some(Prompt { needs, retrial }) = prompt else {
            self.report.without_rule += 1;
            return;
        };
        if let Some(retrial) = retrial {
            self.keep(retrial, needs.as_deref(), &player.policy);
        }
        match needs {
            Some(needs) => {
                player.note_offers(needs.iter().flat_map(offers_of).collect());
                self.count(needs);
            }
            None => self.report.without_rule += 1,
        }
    }

    pub fn refused(&mut self, offers: Vec<Offer>) {
        self.refused.extend(offers);
    }

    fn count(&mut self, mut needs: Vec<Need>) {
        sort_by(&mut needs, Ord::cmp);
        *self.prompts.entry(needs).or_default() += 1;
        if self.prompts.len() > MAX_PROMPTS {
            let mut rarest = 0;
            while self.prompts.len() > MAX_PROMPTS / 2 {
                rarest += 1;
                self.prompts.retain(|_, count| *count > rarest);
            }
        }
    }

    fn keep(&mut self, retrial: Retrial, needs: Option<&[Need]>, policy: &Rc<Policy>) {
        if let Some(tally) = self.retrials.get_mut(&retrial) {
            tally.prompts += 1;
        } else if self.retrial_bytes + retrial.bytes() <= MAX_RETRIAL_BYTES {
            self.retrial_bytes += retrial.bytes();
            self.retrials.insert(retrial, Tally { policy: policy.clone(), prompts: 1, needs: needs.map(Vec::from) });
        }
    }

    pub fn finish(mut self, policy: &Policy, limit: usize) -> Suggestions {
        let wording = Wording::new(&self.prompts, &self.refused);
        let mut wants = Wants::default();
        for (needs, &count) in &self.prompts {
            match wording.rules(needs) {
                Some(rules) => wants.add(rules, count),
                None => self.report.without_rule += count,
            }
        }
        let mut chosen = wants.best(limit);
        loop {
            let removed = self.removed_by(&chosen, &wants, &wording, policy);
            let before = [0].into_iter().chain(removed.so_far.iter().copied());
            let counts = removed.so_far.iter().zip(before).map(|(so_far, before)| so_far - before);
            let mut suggestions: Vec<Suggestion> =
                chosen.into_iter().zip(counts).map(|(rules, prompts)| Suggestion { rules, prompts }).collect();
            if suggestions.iter().all(|it| it.prompts > 0) {
                self.report.without_rule = self.report.without_rule.saturating_sub(removed.without_rule);
                return Suggestions { allow: suggestions, ..self.report };
            }
            // Wider rules above them have done their work. Without them, the rest are counted anew.
            suggestions.retain(|it| it.prompts > 0);
            chosen = suggestions.into_iter().map(|it| it.rules).collect();
        }
    }

    /// Judging again misses the calls that were not kept, and `wants` misses what a rule does for calls that
    /// asked for another. Neither counts too many, so the greater is taken.
    fn removed_by(&self, chosen: &[Vec<String>], wants: &Wants, wording: &Wording<'_>, policy: &Policy) -> Removed {
        let mut patterns = Vec::new();
        let mut ends = Vec::new();
        for rules in chosen {
            patterns.extend(rules.iter().filter_map(|rule| Pattern::from_text(rule, &policy.programs).ok()));
            ends.push(patterns.len());
        }
        let mut removed = Removed { so_far: vec![0; chosen.len()], without_rule: 0 };
        for (retrial, tally) in &self.retrials {
            let Some(needed) = retrial.patterns_needed(&tally.policy, &patterns) else { continue };
            if tally.needs.as_deref().and_then(|needs| wording.rules(needs)).is_none() {
                removed.without_rule += tally.prompts;
            }
            for (so_far, _) in removed.so_far.iter_mut().zip(&ends).filter(|(_, end)| needed <= **end) {
                *so_far += tally.prompts;
            }
        }
        for (so_far, by_name) in removed.so_far.iter_mut().zip(wants.met_so_far(chosen)) {
            *so_far = by_name.max(*so_far);
        }
        removed
    }
}

fn offers_of(need: &Need) -> impl Iterator<Item = Offer> {
    need.by_name.iter().cloned().map(Offer::Rule).chain(need.by_kind.iter().flatten().cloned())
}
