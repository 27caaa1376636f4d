mod page;
mod plot;

use std::fmt::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use toolgate::protocol::{Calibration, Curve, Duration, Runs, TraceOptions, TraceReport, TraceTask};

use crate::Exit;
use crate::output::{BOLD, Output};
use crate::policy::PolicyArgs;
use crate::table::{Table, counted, number, share};
use crate::traces::{TraceArgs, overview};

const EXAMPLES: &str = "\
Examples:
  toolgate calibrate policy.yaml ~/.claude/projects
  toolgate calibrate full-auto runs/*.jsonl.gz --false-stop-rate 0.5% --html curves.html

A run is good if its label `solved` is true. Where no run is, each one with no label counts as good.";

/// Show what each safeguard would stop in recorded runs, and recommend values
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    input: TraceArgs,
    /// The share of good runs that may be stopped, such as 0.001 or 0.1% [default: 0.1%]
    #[arg(long, value_name = "RATE", value_parser = rate)]
    false_stop_rate: Option<f64>,
    /// Also write one self-contained page with plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let (figure, whole) = text.strip_suffix('%').map_or((text, 1.0), |figure| (figure, 100.0));
    let rate = figure.parse::<f64>().ok().map(|figure| figure / whole);
    rate.filter(|rate| (0.0..=1.0).contains(rate)).ok_or("expected 0 to 1, or 0% to 100%")
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let (task, false_stop_rate) = (Some(TraceTask::Calibrate), args.false_stop_rate);
    let options = TraceOptions { task, false_stop_rate, ..TraceOptions::default() };
    let report = args.input.read(&args.policy.load()?, options)?.finish(output)?;
    let calibration = report.calibration.as_ref().context("The module made no calibration.")?;
    let view = View { report: &report, calibration };
    if let Some(file) = &args.html {
        let mut html = String::new();
        page::write(&mut html, &view)?;
        std::fs::write(file, html).with_context(|| format!("{} cannot be written", file.display()))?;
    }
    output.show(&report, |text| view.write(text))?;
    Ok(Exit::Fine)
}

/// The words and tables that the terminal and the page share.
struct View<'a> {
    report: &'a TraceReport,
    calibration: &'a Calibration,
}

/// Runs of one label.
struct Series {
    name: &'static str,
    /// The title of its column.
    column: &'static str,
    count: fn(Runs) -> u64,
}

const SERIES: [Series; 3] = [
    Series { name: "solved", column: ">solved stopped", count: |it| it.solved },
    Series { name: "unsolved", column: ">unsolved stopped", count: |it| it.unsolved },
    Series { name: "unlabelled", column: ">unlabelled stopped", count: Runs::unlabelled },
];

impl View<'_> {
    fn write(&self, text: &mut String) -> fmt::Result {
        writeln!(text, "{}", overview(self.report))?;
        for curve in self.curves() {
            write!(text, "\n{BOLD}{}{BOLD:#}: {}\n{}", curve.setting, about(curve), self.candidates(curve))?;
        }
        write!(text, "\n{}\n{}\n", self.summary(), self.totals())?;
        self.remarks().iter().try_for_each(|remark| writeln!(text, "{remark}"))?;
        write!(text, "\n{}", self.yaml())
    }

    fn curves(&self) -> impl Iterator<Item = &Curve> {
        self.calibration.safeguards.iter().filter(|curve| !curve.candidates.is_empty())
    }

    /// The labels that some run has.
    fn series(&self) -> impl Iterator<Item = &'static Series> + Clone {
        let runs = self.report.runs;
        SERIES.iter().filter(move |series| (series.count)(runs) > 0)
    }

    /// Leaves out the candidates that stop just what the one before does.
    fn candidates(&self, curve: &Curve) -> Table {
        let mut table = Table::new(&[">value", ">runs that need it"]);
        table.header.extend(self.series().map(|it| it.column).chain([">calls saved", ""]));
        for it in &curve.candidates {
            let marks = marks(curve, it.value);
            if it.reached.total > 0 || !marks.is_empty() {
                let stopped = self.series().map(|series| (series.count)(it.stopped));
                let figures = [it.reached.total].into_iter().chain(stopped).chain([it.calls_saved]).map(number);
                table.row([value(curve, it.value)].into_iter().chain(figures).chain([marks]));
            }
        }
        table
    }

    fn summary(&self) -> Table {
        let mut table = Table::new(&["safeguard", ">current", ">recommended", ">most needed"]);
        for curve in &self.calibration.safeguards {
            let shown = |it: Option<u64>, none: &str| it.map_or(none.into(), |it| value(curve, it));
            let peak = (!curve.candidates.is_empty()).then_some(curve.peak);
            table.row([
                curve.setting.clone(),
                shown(curve.current, "off"),
                shown(curve.recommended, "-"),
                shown(peak, "no data"),
            ]);
        }
        table
    }

    fn totals(&self) -> Table {
        let mut table = Table::new(&["all together"]);
        table.header.extend(self.series().map(|it| it.column));
        for (name, stopped) in [("current", self.calibration.current), ("recommended", self.calibration.recommended)] {
            let shares = self.series().map(|it| share((it.count)(stopped), (it.count)(self.report.runs)));
            table.row([name.into()].into_iter().chain(shares));
        }
        table
    }

    fn remarks(&self) -> Vec<String> {
        let Calibration { false_stop_rate: rate, good_runs, .. } = *self.calibration;
        if good_runs == 0 {
            return vec!["Every run is labelled unsolved, so there is nothing to recommend by.".into()];
        }
        let percent = |rate: f64| format!("{}%", (rate * 1e6).round() / 1e4);
        let good = counted(good_runs, if self.report.runs.solved > 0 { "solved run" } else { "unlabelled run" });
        let mut remarks = vec![format!(
            "Recommended: the tightest values that together stop at most {} of the {good}.",
            percent(rate)
        )];
        // With no false stop in n runs, the true rate is below 3/n nineteen times in twenty.
        let provable = 3.0 / good_runs as f64;
        remarks.push(match provable > rate && rate > 0.0 {
            true => format!(
                "It takes {} to show so low a rate. Leave a wide margin.",
                counted((3.0 / rate).round() as u64, "good run")
            ),
            false => "They fit these runs exactly. Leave a margin for work that is unlike them.".into(),
        });
        remarks
    }

    fn yaml(&self) -> String {
        let line = |curve: &Curve| {
            Some(format!("  {}: {}\n", curve.setting, value(curve, curve.recommended?).replace(',', "")))
        };
        match self.curves().filter_map(line).collect::<String>() {
            lines if lines.is_empty() => lines,
            lines => format!("safeguards:\n{lines}"),
        }
    }
}

fn marks(curve: &Curve, value: u64) -> String {
    let marks = [(curve.current, "current"), (curve.recommended, "recommended")];
    Vec::from_iter(marks.iter().filter(|(it, _)| *it == Some(value)).map(|(_, name)| *name)).join(", ")
}

fn value(curve: &Curve, value: u64) -> String {
    let duration = format!("{value}ms").parse::<Duration>().ok();
    duration.filter(|_| curve.setting == "max_duration").map_or_else(|| number(value), |it| it.to_string())
}

fn about(curve: &Curve) -> &'static str {
    match curve.setting.as_str() {
        "repeat_call_limit" => "identical calls in a row",
        "cycle_limit" => "rounds of the same 2 to 8 calls",
        "stall_limit" => "results that repeat with nothing new between",
        "per_turn_input_max" => "input tokens of one turn",
        "max_duration" => "the length of a session",
        "max_children" => "children of one agent",
        "max_depth_below" => "levels below the root",
        _ => "agents in the whole tree",
    }
}
