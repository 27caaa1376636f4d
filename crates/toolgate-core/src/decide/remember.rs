//! The narrowest rules that would spare the approver the same question.

use toolgate_protocol::{Risk, Stage, Verdict};
use toolgate_shell::Glob;

use super::{Case, Finding, approval};
use crate::effects::{Act, Effect, Path, Place, Segment, What, World};
use crate::pattern::Pattern;

/// More than this is not something that a person can weigh at a prompt.
const MOST_RULES: usize = 8;

/// The rules to offer with an ask: none unless granting them would let this very call through.
pub fn offer(case: &Case<'_>, asks: &[Finding]) -> Vec<String> {
    if asks.is_empty() || asks.iter().any(|finding| finding.stage != Stage::Approval) {
        return Vec::new();
    }
    let rules = narrowest(case.act, asks).unwrap_or_default();
    let programs = &case.lineage.root_policy().programs;
    let patterns: Vec<_> = rules.iter().filter_map(|rule| Pattern::from_text(rule, programs).ok()).collect();
    let mut again = Vec::new();
    approval::judge(case, &patterns, &mut again);
    let works = patterns.len() == rules.len() && again.iter().all(|finding| finding.verdict == Verdict::Allow);
    if works { rules } else { Vec::new() }
}

fn narrowest(act: &Act<'_>, asks: &[Finding]) -> Option<Vec<String>> {
    let mut parts: Vec<&Effect> =
        asks.iter().flat_map(|it| &it.parts).filter_map(|&index| act.effects.get(index)).collect();
    if parts.is_empty() {
        // Under the lowest threshold, even a call that does nothing asks.
        parts.extend(act.effects.iter().find(|it| matches!(it.what, What::Run)).or(act.effects.first()));
    }
    let (mut rules, mut allowed_command) = (Vec::new(), None);
    for effect in parts {
        let rule = match &effect.what {
            // A grant for a shell would be one for everything.
            What::Tool if act.runs_commands() => return None,
            What::Tool => return Some(vec![format!("tool({})", tool(act))]),
            _ if effect.risk == Risk::Critical => return None,
            _ if effect.is_operand && effect.command == allowed_command => continue,
            What::Run => {
                allowed_command = effect.command;
                format!("run({})", act.readable_command(effect)?.narrowest_pattern()?)
            }
            What::Read(place) => format!("read({})", directory(act.world(), place)?),
            What::Write(place) => format!("write({})", directory(act.world(), place)?),
            What::Fetch(address) => {
                format!("fetch({})", address.as_ref().map(|it| it.host.as_str())?)
            }
            What::MentionPath(_) | What::MentionUrl(_) => continue,
        };
        if !rules.contains(&rule) {
            rules.push(rule);
        }
        if rules.len() > MOST_RULES {
            return None;
        }
    }
    Some(rules)
}

fn tool(act: &Act<'_>) -> String {
    act.call.server.iter().chain([&act.call.tool]).map(|name| Glob::escape(name)).collect::<Vec<_>>().join("/")
}

/// The folder that holds a place, unless that is the whole workspace, the home folder or above it.
fn directory(world: &World<'_>, place: &Place) -> Option<String> {
    let path = place.resolved()?;
    let named = path.segments.iter().take_while(|segment| segment.name().is_some()).count();
    let depth = if path.is_literal() && !place.recursive { named.saturating_sub(1) } else { named };
    let folder = Path { segments: path.segments.get(..depth)?.to_vec(), dots: false };
    let join = |segments: &[Segment]| segments.iter().map(Segment::escaped).collect::<Vec<_>>().join("/");
    match world.in_main_workspace(&folder) {
        Some([]) if place.recursive => return Some("./**".into()),
        Some([]) => return Some("./*".into()),
        Some(inside) => return Some(format!("{}/**", join(inside))),
        None => {}
    }
    let roots = world.workspaces.iter().chain([&world.home]).filter_map(Place::resolved);
    let is_too_wide =
        depth == 0 || roots.into_iter().any(|root| root.below(&folder.segments, world.ignore_case).is_some());
    match is_too_wide {
        true => (path.is_literal() && !place.recursive).then(|| world.write(path, Segment::escaped)),
        false => Some(format!("{}/**", world.write(&folder, Segment::escaped))),
    }
}
