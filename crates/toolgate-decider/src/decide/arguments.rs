//! Denies a call whose described arguments cannot be read, since its effects cannot be known.

use toolgate_protocol::{ROOT, Verdict};

use super::case::Case;
use super::finding::{Cause, Finding};

pub fn judge<'a>(case: &Case<'a>, found: &mut Vec<Finding<'a>>) {
    if let Some(invalid) = &case.call.effects.invalid {
        found.push(Finding::new(Verdict::Deny, Cause::InvalidArgument(invalid), ROOT));
    }
}
