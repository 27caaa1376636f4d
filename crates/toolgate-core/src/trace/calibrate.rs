//! Measures what each run demands of each safeguard, and so what any value would have stopped.
//!
//! Runs are played once, in shadow mode. A run is kept only as the number of candidates that stop it,
//! for each safeguard, which is all that the effect of any mix of values depends on.

use toolgate_protocol::{Calibration, Candidate, Curve, Error, ErrorCode, Runs};

use super::run::Run;
use toolgate_decider::decide::safeguards::Safeguard;
use toolgate_decider::policy::safeguards::SafeguardLimits;

const FALSE_STOP_RATE: f64 = 0.001;
/// The highest candidate for a loop limit. The history that an agent keeps has to reach as far.
const MAX_ROUNDS: u32 = 200;
const MINUTES: [u64; 19] = [1, 2, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 480, 720, 1440, 2880, 10_080];
/// The candidates of each power of ten, in tenths.
const STEPS: [u64; 12] = [10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90];
const COUNT: usize = Safeguard::ALL.len();

/// For each safeguard, an index into its candidates. One past the last stands for off.
type Levels = [usize; COUNT];

/// For each safeguard that bears on a run: its calls before each candidate, from the tightest, stops it.
#[derive(Default)]
pub struct Gauge([Option<Vec<u64>>; COUNT]);

pub struct Calibrator {
    rate: f64,
    curves: [Curve; COUNT],
    /// The runs by the tightest levels that let them through, in order.
    kinds: Vec<(Levels, Runs)>,
}

impl Calibrator {
    pub fn new(limits: &mut SafeguardLimits, rate: Option<f64>) -> Result<Self, Error> {
        let rate = rate.unwrap_or(FALSE_STOP_RATE);
        if !(0.0..=1.0).contains(&rate) {
            return Err(Error::new(ErrorCode::BadArgument, "The rate of false stops must be from 0 to 1."));
        }
        let curves = Safeguard::ALL.map(|safeguard| {
            let current = safeguard.value(limits);
            let mut values = candidates(safeguard);
            if let Some((current, Err(index))) = current.map(|it| (it, values.binary_search(&it))) {
                values.insert(index, current);
            }
            let candidates = values.into_iter().map(|value| Candidate { value, ..Candidate::default() }).collect();
            Curve { setting: safeguard.setting().into(), current, candidates, ..Curve::default() }
        });
        limits.repeat_call_limit = limits.repeat_call_limit.max(Some(MAX_ROUNDS));
        limits.cycle_limit = limits.cycle_limit.max(Some(MAX_ROUNDS));
        Ok(Self { rate, curves, kinds: Vec::new() })
    }

    pub fn measure(&mut self, run: &mut Run, demands: &[(Safeguard, u64)]) {
        for &(safeguard, demand) in demands {
            let index = safeguard as usize;
            let (Some(curve), Some(stops)) = (self.curves.get_mut(index), run.gauge.0.get_mut(index)) else {
                continue;
            };
            curve.peak = curve.peak.max(demand);
            let stops = stops.get_or_insert_default();
            let too_tight = curve.candidates.partition_point(|it| it.value < demand);
            stops.resize(too_tight.max(stops.len()), run.calls);
        }
    }

    pub fn end(&mut self, run: &Run) {
        let one = Runs::one(run.solved);
        for (curve, stops) in self.curves.iter_mut().zip(&run.gauge.0) {
            let Some(stops) = stops else { continue };
            for (candidate, before) in curve.candidates.iter_mut().zip(stops) {
                candidate.stopped += one;
                candidate.calls_saved += run.calls - before;
            }
            if let Some(tightest_passed) = curve.candidates.get_mut(stops.len()) {
                tightest_passed.reached += one;
            }
        }
        let levels = run.gauge.0.each_ref().map(|stops| stops.as_ref().map_or(0, Vec::len));
        let index = self.kinds.partition_point(|(known, _)| *known < levels);
        match self.kinds.get_mut(index) {
            Some((known, runs)) if *known == levels => *runs += one,
            _ => self.kinds.insert(index, (levels, one)),
        }
    }

    pub fn finish(self, runs: Runs) -> Calibration {
        let good: fn(Runs) -> u64 = if runs.solved > 0 { |it| it.solved } else { Runs::unlabelled };
        let current = self
            .curves
            .each_ref()
            .map(|curve| curve.candidates.partition_point(|it| curve.current.is_none_or(|value| it.value < value)));
        let chosen = self.recommend(good, good(runs));
        let (current_runs, recommended) = (self.stopped(&current), self.stopped(&chosen));
        let mut safeguards = Vec::from(self.curves);
        for (curve, level) in safeguards.iter_mut().zip(chosen) {
            curve.recommended = curve.candidates.get(level).map(|it| it.value);
            let highest = curve.current.unwrap_or(0).max(curve.peak);
            let shown = curve.candidates.partition_point(|it| it.value < highest) + 1;
            curve.candidates.truncate(if bearing(curve).total == 0 { 0 } else { shown });
        }
        Calibration {
            false_stop_rate: self.rate,
            good_runs: good(runs),
            current: current_runs,
            recommended,
            safeguards,
        }
    }

    /// Each safeguard's tightest level alone. Then, while together they stop too many good runs, the
    /// one that lets the fewest others go is widened.
    fn recommend(&self, good: fn(Runs) -> u64, good_runs: u64) -> Levels {
        // The nudge keeps 0.29 of 100 from coming out as 28.
        let allowed = |runs: u64| (runs as f64 * self.rate + 1e-9) as u64;
        let mut levels = self.curves.each_ref().map(|curve| match good(bearing(curve)) {
            0 => curve.candidates.len(),
            runs => curve.candidates.partition_point(|it| good(it.stopped) > allowed(runs)),
        });
        while good(self.stopped(&levels)) > allowed(good_runs) {
            let widened = |index: usize| {
                let mut wider = levels;
                let level = wider.get_mut(index)?;
                let needs = self.kinds.iter().filter(|(_, runs)| good(*runs) > 0);
                *level = *needs.filter_map(|(needs, _)| needs.get(index)).filter(|it| *it > level).min()?;
                Some(wider)
            };
            let caught = |levels: &Levels| {
                let stopped = self.stopped(levels);
                stopped.total - good(stopped)
            };
            let Some(best) = (0..COUNT).filter_map(widened).max_by_key(caught) else { break };
            levels = best;
        }
        levels
    }

    fn stopped(&self, levels: &Levels) -> Runs {
        let mut stopped = Runs::default();
        for (needs, runs) in &self.kinds {
            if needs.iter().zip(levels).any(|(need, level)| need > level) {
                stopped += *runs;
            }
        }
        stopped
    }
}

/// The runs that a safeguard bears on.
fn bearing(curve: &Curve) -> Runs {
    let Some(Candidate { mut reached, stopped, .. }) = curve.candidates.first().cloned() else {
        return Runs::default();
    };
    reached += stopped;
    reached
}

fn candidates(safeguard: Safeguard) -> Vec<u64> {
    let (least, most) = match safeguard {
        Safeguard::Duration => return MINUTES.iter().map(|minutes| minutes * 60_000).collect(),
        Safeguard::Input | Safeguard::Growth => (10_000, 100_000_000),
        Safeguard::Repeat | Safeguard::Cycle | Safeguard::Stall => (1, u64::from(MAX_ROUNDS)),
        Safeguard::Children | Safeguard::Depth | Safeguard::Agents => (1, 10_000),
    };
    let round = (0..9).flat_map(|power| STEPS.map(|step| step * 10u64.pow(power) / 10));
    let mut values: Vec<u64> = round.filter(|value| (least..=most).contains(value)).collect();
    values.dedup();
    values
}
