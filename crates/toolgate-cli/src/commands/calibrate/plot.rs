//! A safeguard's two plots, as SVG. Counts are on a logarithmic scale, since a single false stop matters.

use std::fmt::{self, Write};

use toolgate::protocol::{Candidate, Curve, Runs};

use super::view::{Series, View, value};
use crate::table::number;

const LEFT: f64 = 50.0;
const RIGHT: f64 = 510.0;
const TOP: f64 = 76.0;
const BOTTOM: f64 = 250.0;
/// The room between 0 and 1, in powers of ten.
const FLOOR: f64 = 0.5;
const MAX_TICKS: usize = 12;

struct Plot<'a> {
    curve: &'a Curve,
    runs: fn(&Candidate) -> Runs,
    /// The power of ten at the top.
    decades: u32,
}

/// Bars: the runs for which each value is the tightest that lets them through.
pub fn reached(svg: &mut String, view: &View<'_>, curve: &Curve) -> fmt::Result {
    let plot = Plot::begin(svg, view, curve, "Runs that need each value", |candidate| candidate.reached)?;
    let width = (plot.step() * 0.8 / view.series().count() as f64).min(18.0);
    let left = width * view.series().count() as f64 / 2.0;
    for (slot, series) in view.series().enumerate() {
        write!(svg, r#"<g class="{}">"#, series.name)?;
        for (x, y, tip) in plot.points(series).filter(|(_, y, _)| *y < BOTTOM) {
            let x = x - left + width * slot as f64;
            let height = BOTTOM - y;
            write!(svg, r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}">{tip}</rect>"#)?;
        }
        writeln!(svg, "</g>")?;
    }
    writeln!(svg, "</svg>")
}

/// Lines: the runs that each value stops.
pub fn stopped(svg: &mut String, view: &View<'_>, curve: &Curve) -> fmt::Result {
    let plot = Plot::begin(svg, view, curve, "Runs that each value stops", |candidate| candidate.stopped)?;
    for series in view.series() {
        let points: String = plot.points(series).map(|(x, y, _)| format!("{x:.1},{y:.1} ")).collect();
        write!(svg, r#"<g class="{}"><polyline points="{points}"/>"#, series.name)?;
        for (x, y, tip) in plot.points(series).filter(|(_, y, _)| *y < BOTTOM) {
            write!(svg, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3">{tip}</circle>"#)?;
        }
        writeln!(svg, "</g>")?;
    }
    writeln!(svg, "</svg>")
}

impl<'a> Plot<'a> {
    /// Opens the picture, and draws all but the data.
    fn begin(
        svg: &mut String,
        view: &View<'_>,
        curve: &'a Curve,
        title: &str,
        runs: fn(&Candidate) -> Runs,
    ) -> Result<Self, fmt::Error> {
        let counts = curve
            .candidates
            .iter()
            .flat_map(|candidate| view.series().map(move |series| (series.count)(runs(candidate))));
        let decades = counts.max().unwrap_or(0).saturating_sub(1).max(1).ilog10() + 1;
        let plot = Self { curve, runs, decades };
        let setting = &curve.setting;
        writeln!(
            svg,
            r#"<svg viewBox="0 0 520 290" width="520" height="290" role="img" aria-label="{title} of {setting}">"#
        )?;
        writeln!(svg, r#"<text class="title" x="4" y="16">{title}</text>"#)?;
        for (slot, Series { name, .. }) in view.series().enumerate() {
            let x = 4 + slot * 110;
            write!(svg, r#"<g class="{name}"><polyline points="{x},32 {},32"/>"#, x + 24)?;
            writeln!(svg, r#"<text x="{}" y="36">{name}</text></g>"#, x + 30)?;
        }
        plot.axes(svg)?;
        plot.marks(svg)?;
        Ok(plot)
    }

    fn axes(&self, svg: &mut String) -> fmt::Result {
        for count in [0].into_iter().chain((0..=self.decades).map(|power| 10u64.pow(power))) {
            let y = self.y(count);
            write!(svg, r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#)?;
            writeln!(svg, r#"<text x="{}" y="{:.1}" text-anchor="end">{}</text>"#, LEFT - 6.0, y + 4.0, number(count))?;
        }
        let candidates = &self.curve.candidates;
        for (index, candidate) in candidates.iter().enumerate().step_by(candidates.len().div_ceil(MAX_TICKS).max(1)) {
            let label = value(self.curve, candidate.value).replace(",000,000", "M").replace(",000", "k");
            writeln!(
                svg,
                r#"<text x="{:.1}" y="{}" text-anchor="middle">{label}</text>"#,
                self.x(index),
                BOTTOM + 17.0
            )?;
        }
        writeln!(
            svg,
            r#"<text x="{}" y="285" text-anchor="middle">{}</text>"#,
            (LEFT + RIGHT) / 2.0,
            self.curve.setting
        )
    }

    fn marks(&self, svg: &mut String) -> fmt::Result {
        let Curve { current, recommended, candidates, .. } = self.curve;
        for (name, marked, y) in [("current", current, TOP - 22.0), ("recommended", recommended, TOP - 8.0)] {
            let Some((index, candidate)) =
                candidates.iter().enumerate().find(|(_, candidate)| Some(candidate.value) == *marked)
            else {
                continue;
            };
            let x = self.x(index);
            let label = value(self.curve, candidate.value);
            let (anchor, gap) = if x > RIGHT - 150.0 { ("end", -5.0) } else { ("start", 5.0) };
            write!(svg, r#"<path class="mark" d="M{x:.1} {}V{BOTTOM}"/>"#, y - 9.0)?;
            writeln!(svg, r#"<text x="{:.1}" y="{y}" text-anchor="{anchor}">{name} {label}</text>"#, x + gap)?;
        }
        Ok(())
    }

    /// Each candidate's place, and its tooltip.
    fn points(&self, series: &'a Series) -> impl Iterator<Item = (f64, f64, String)> {
        self.curve.candidates.iter().enumerate().map(move |(index, candidate)| {
            let count = (series.count)((self.runs)(candidate));
            let tip =
                format!("<title>{}: {} {}</title>", value(self.curve, candidate.value), number(count), series.name);
            (self.x(index), self.y(count), tip)
        })
    }

    fn step(&self) -> f64 {
        (RIGHT - LEFT) / self.curve.candidates.len() as f64
    }

    fn x(&self, index: usize) -> f64 {
        LEFT + self.step() * (index as f64 + 0.5)
    }

    fn y(&self, count: u64) -> f64 {
        let height = if count == 0 { 0.0 } else { FLOOR + (count as f64).log10() };
        BOTTOM - (BOTTOM - TOP) * height / (FLOOR + f64::from(self.decades))
    }
}
