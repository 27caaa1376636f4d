//! Tells a person what verifying found, and what it could not check.

use std::fmt::{self, Write};

use toolgate::protocol::{ChainOnly, ChainOnlyCause, FullReport};

use super::summary::unlisted;
use crate::output::{BAD, DOUBTFUL, GOOD};
use crate::table::counted;
use crate::traces::NoteLine;

pub fn write(text: &mut String, full: &FullReport) -> fmt::Result {
    let (Some(found), Some(coverage)) = (&full.report.verification, &full.coverage) else { return Ok(()) };
    for fault in &found.faults {
        writeln!(text, "\n{}", NoteLine(fault))?;
    }
    unlisted(text, found.failed, found.faults.len())?;

    let judged = counted(coverage.judged_again, "line");
    let chain_only = counted(coverage.chain_only, "line");
    let counts = format!("{judged} judged again, {chain_only} only chain-checked");
    if found.failed > 0 {
        writeln!(text, "\n{BAD}Not verified{BAD:#}: {}. Of the rest, {counts}.", counted(found.failed, "fault"))?;
    } else if coverage.chain_only > 0 {
        writeln!(text, "\n{DOUBTFUL}The chain is whole, but not every answer is confirmed{DOUBTFUL:#}: {counts}.")?;
    } else {
        writeln!(text, "\n{GOOD}Verified{GOOD:#}: {judged} chained and reproduced.")?;
    }
    for ChainOnly { cause, lines, first, .. } in &coverage.causes {
        writeln!(text, "  {} {}\n    {}", counted(*lines, "line"), why(*cause), NoteLine(first))?;
    }

    let unanchored = full.report.runs.total.saturating_sub(found.anchored);
    if unanchored > 0 {
        let sessions = counted(unanchored, "session");
        writeln!(text, "A removed or rewritten tail would not show in {sessions}: give --store or --head.")?;
    }
    Ok(())
}

fn why(cause: ChainOnlyCause) -> &'static str {
    match cause {
        ChainOnlyCause::OtherPolicy => {
            "at or after a line that another policy wrote. Its layers, --hook and a release's shipped sets all count."
        }
        ChainOnlyCause::OtherDetails => "where another build gave the same verdict as this one, with other details.",
        ChainOnlyCause::OtherVerdict => {
            "where the log has another verdict than this build gives. Only the build that wrote it can tell why."
        }
        ChainOnlyCause::UnknownEvent => "at or after an event that this release cannot read.",
        ChainOnlyCause::UnknownFormat => "at or after a line in a format that this release does not know.",
        ChainOnlyCause::EarlierFault => "after a fault.",
        ChainOnlyCause::Redacted => "whose answer turns on values that `audit.redact` keeps out of the log.",
        _ => "that could not be judged again.",
    }
}
