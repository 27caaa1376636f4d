//! One file for each command. Each has its `Args`, and a `run` that takes them.

mod calibrate;
mod check;
mod eval;
mod explain;
mod profiles;
mod replay;
mod schema;
mod suggest;
mod test;

use anyhow::Result;

use crate::Exit;
use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Args),
    Test(test::Args),
    Explain(explain::Args),
    Eval(eval::Args),
    Replay(replay::Args),
    Calibrate(calibrate::Args),
    Suggest(suggest::Args),
    Profiles(profiles::Args),
    Schema(schema::Args),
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
        }
    }
}
