//! Says why a command could not run.

use toolgate::ErrorCode;
use toolgate::protocol::{self, Failure};

use crate::diagnostics;
use crate::gate::store;
use crate::output::{self, BAD, Output, Safe};
use crate::policy::LoadError;
use crate::server::place::InPlace;

pub fn report(error: &anyhow::Error, output: Output) {
    // There is nowhere left to report a failure to print.
    let _ = if output.json {
        output.show(&Failure { error: for_program(error) }, |_| Ok(()))
    } else {
        output::print(anstream::stderr(), &for_person(error))
    };
}

fn for_program(error: &anyhow::Error) -> protocol::Error {
    if let Some(load) = error.downcast_ref::<LoadError>() {
        return load.error.detail();
    }
    match error.downcast_ref::<toolgate::Error>() {
        Some(toolgate::Error::Store(_)) => protocol::Error::new(ErrorCode::Store, with_cure(error)),
        Some(error) => error.detail(),
        None => protocol::Error::new(ErrorCode::BadArgument, format!("{error:#}")),
    }
}

fn for_person(error: &anyhow::Error) -> String {
    if let Some(load) = error.downcast_ref::<LoadError>() {
        let faults = load.error.detail().diagnostics;
        if !faults.is_empty() {
            return diagnostics::render(&faults, &load.source);
        }
    }
    format!("{BAD}error{BAD:#}: {}\n", Safe(with_cure(error)))
}

fn with_cure(error: &anyhow::Error) -> String {
    if error.is::<InPlace>() { format!("{error:#}") } else { store::with_cure(error) }
}
