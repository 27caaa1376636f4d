//! Finds the allow rules that remove the most prompts, among those that the asks themselves offered to
//! remember. So a suggestion is never wider than a remembered approval.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use toolgate_decider::sort::sort_by;
use toolgate_protocol::{Decision, Suggestion, Suggestions, Verdict};

/// Past this many different offers the rarest are forgotten, so a count may come out low but never high.
const MAX_OFFERS: usize = 20_000;
/// Joins the rules of one offer. No pattern holds it.
const APART: &str = "\0";

#[derive(Default)]
pub struct Suggester {
    report: Suggestions,
    /// For each set of rules, the prompts that it would have removed.
    offers: HashMap<String, u64>,
    /// The rules of asks that a person refused, which are never suggested.
    refused: HashSet<String>,
}

impl Suggester {
    pub fn decided(&mut self, Decision { decision, remember: mut rules, .. }: Decision) {
        if decision != Verdict::Ask {
            return;
        }
        self.report.prompts += 1;
        if rules.is_empty() || rules.iter().any(|rule| rule.contains(APART)) {
            self.report.without_rule += 1;
            return;
        }
        sort_by(&mut rules, Ord::cmp);
        *self.offers.entry(rules.join(APART)).or_default() += 1;
        if self.offers.len() > MAX_OFFERS {
            let mut rarest = 0;
            while self.offers.len() > MAX_OFFERS / 2 {
                rarest += 1;
                self.offers.retain(|_, count| *count > rarest);
            }
        }
    }

    pub fn refused(&mut self, rules: Vec<String>) {
        self.refused.extend(rules);
    }

    /// Takes, again and again, what removes the most prompts for each rule that it adds.
    pub fn finish(mut self, limit: usize) -> Suggestions {
        let mut offers = self.offers;
        offers.retain(|offer, _| !offer.split(APART).any(|rule| self.refused.contains(rule)));
        while self.report.allow.len() < limit {
            let worth = |(offer, count): &(&String, &u64)| (**count << 16) / offer.split(APART).count() as u64;
            let best = offers.iter().max_by_key(|offer| (worth(offer), Reverse(offer.0)));
            let Some((best, _)) = best else { break };
            let rules: Vec<String> = best.split(APART).map(String::from).collect();
            let mut left = HashMap::new();
            for (offer, count) in offers {
                let lacking = offer.split(APART).filter(|rule| rules.iter().all(|it| it != rule));
                *left.entry(Vec::from_iter(lacking).join(APART)).or_default() += count;
            }
            let prompts = left.remove("").unwrap_or_default();
            self.report.allow.push(Suggestion { rules, prompts });
            offers = left;
        }
        self.report
    }
}
