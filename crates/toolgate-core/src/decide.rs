//! How a call is decided. Nothing here changes state.
//!
//! Each stage has a file of its name and reports what it finds against the call. The strictest
//! finding stands, and among equals the earliest stage's.

mod approval;
mod arguments;
pub mod budget;
mod evidence;
pub mod explanation;
pub mod facts;
mod finding;
mod guards;
pub mod limits;
pub mod marks;
mod protected;
mod remember;
mod rules;
mod ruling;
pub mod safeguards;

pub use self::approval::Gate;
pub use self::finding::Finding;
pub use self::guards::Guards;
pub use self::ruling::{Ruling, Shown};
use crate::effects::Act;
use crate::session::{Grant, Lineage, Open, State};

/// A call, and all that is known when it is judged.
pub struct Case<'a> {
    pub act: &'a Act<'a>,
    pub open: &'a Open,
    /// The call is here for the first time, not resent or resolved.
    pub is_arriving: bool,
    pub lineage: Lineage<'a>,
    pub state: &'a State,
}

impl Case<'_> {
    /// The call was let run before, so it is not counted against limits again.
    fn is_counted(&self) -> bool {
        self.open.hold.is_some()
    }

    fn grants(&self) -> impl Iterator<Item = &Grant> + Clone {
        self.state.grants.live(self.state.clock())
    }
}

/// What each stage finds.
pub fn findings(case: &Case<'_>) -> Vec<Finding> {
    let mut found = Vec::new();
    safeguards::judge(case, &mut found);
    explanation::judge(case, &mut found);
    arguments::judge(case, &mut found);
    rules::judge(case, &mut found);
    limits::judge(case, &mut found);
    protected::judge(case, &mut found);
    guards::judge(case, &mut found);
    approval::judge(case, &[], &mut found);
    found
}

/// The decision on a call.
pub fn judge(case: &Case<'_>) -> Ruling {
    ruling::weigh(case, findings(case))
}
