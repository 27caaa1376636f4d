//! Denies a call whose described arguments cannot be read, since its effects cannot be known.

use toolgate_protocol::{Code, Stage, Verdict};

use super::{Case, Finding};

pub fn judge(case: &Case<'_>, found: &mut Vec<Finding>) {
    if let Some(fault) = &case.act.invalid {
        let reason = format!("In the arguments of `{}`, {fault}. Correct the call and try again.", case.act.tool());
        found.push(Finding::new(Stage::Arguments, Verdict::Deny, Code::InvalidArguments, reason));
    }
}
