mod page;
mod plot;
mod view;

use std::path::PathBuf;

use anyhow::{Context, Result};
use toolgate::protocol::{TraceOptions, TraceTask};

use self::view::View;
use crate::exit::Exit;
use crate::output::Output;
use crate::policy_args::PolicyArgs;
use crate::traces::TraceArgs;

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
    let options = TraceOptions {
        task: Some(TraceTask::Calibrate),
        false_stop_rate: args.false_stop_rate,
        ..TraceOptions::default()
    };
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
