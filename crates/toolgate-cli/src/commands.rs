//! One file for each command. Each has its `Args`, and a `run` that takes them.

mod allow;
mod approve;
mod calibrate;
mod check;
mod completions;
mod eval;
mod explain;
mod fleet;
mod hook;
mod import;
mod init;
mod log;
mod mcp;
mod pause;
mod pending;
mod profiles;
mod prune;
mod refuse;
mod replay;
mod resume;
mod schema;
mod status;
mod suggest;
mod test;
mod trust;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::exit::Exit;
use crate::output::Output;
use crate::version::VERSION;

const EXAMPLES: &str = "\
Examples:
  toolgate init --hook claude
  toolgate status
  toolgate explain 'git push --force'
  toolgate log --since 7d --summary
  toolgate check policy.yaml && toolgate test policy.yaml

Exit codes: 0 all is well, 1 a finding, 2 could not run.";

/// A policy gate for AI agents: allow, ask, deny or stop, with the reason
#[derive(Parser)]
#[command(name = "toolgate", version = VERSION, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print JSON, for programs
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Status(status::Args),
    Check(check::Args),
    Test(test::Args),
    Explain(explain::Args),
    Eval(eval::Args),
    Replay(replay::Args),
    Calibrate(calibrate::Args),
    Suggest(suggest::Args),
    Profiles(profiles::Args),
    Schema(schema::Args),
    Hook(hook::Args),
    Trust(trust::Args),
    Import(import::Args),
    Mcp(mcp::Args),
    Pending(pending::Args),
    Approve(approve::Args),
    Refuse(refuse::Args),
    Allow(allow::Args),
    Pause(pause::Args),
    Resume(resume::Args),
    Log(log::Args),
    Prune(prune::Args),
    Fleet(fleet::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, output: Output) -> Result<Exit> {
        match self {
            Self::Check(args) => check::run(args, output),
            Self::Test(args) => test::run(args, output),
            Self::Explain(args) => explain::run(args, output),
            Self::Eval(args) => eval::run(args),
            Self::Replay(args) => replay::run(args, output),
            Self::Calibrate(args) => calibrate::run(args, output),
            Self::Suggest(args) => suggest::run(args, output),
            Self::Profiles(args) => profiles::run(args, output),
            Self::Schema(_) => schema::run(),
            Self::Init(args) => init::run(args, output),
            Self::Hook(args) => hook::run(args),
            Self::Status(_) => status::run(output),
            Self::Pause(args) => pause::run(args, output),
            Self::Resume(_) => resume::run(output),
            Self::Trust(args) => trust::run(args, output),
            Self::Import(args) => import::run(args, output),
            Self::Mcp(args) => mcp::run(args),
            Self::Pending(args) => pending::run(args, output),
            Self::Approve(args) => approve::run(args, output),
            Self::Refuse(args) => refuse::run(args, output),
            Self::Allow(args) => allow::run(args, output),
            Self::Log(args) => log::run(args, output),
            Self::Prune(args) => prune::run(args, output),
            Self::Fleet(args) => fleet::run(args, output),
            Self::Completions(args) => completions::run(args, Cli::command()),
        }
    }
}
