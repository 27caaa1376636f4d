//! The effects of a command line.

use std::ops::Range;

use toolgate_protocol::Risk;
use toolgate_shell::{Access, AccessKind, Input, Nature, Target};

use super::builder::{Builder, Origin};
use crate::effect::EffectKind;
use crate::path::{Destination, GlobLookup, Naming, Place};

/// Each glob is compared with what the line has written so far. Past this many, it stands for all that it could match.
const MAX_WRITTEN: usize = 256;

impl Builder<'_> {
    pub(super) fn run(&mut self, input: Input<'_>, origin: Origin) {
        let span = |range: &Range<usize>| (!range.is_empty()).then_some((range.start as u32, range.end as u32));
        let read_earlier = self.lines_read.pop_front();
        let mut commands = read_earlier.unwrap_or_else(|| toolgate_shell::analyse(input, &self.scene.policy.programs));
        // Rules look at where each command runs, so there has to be a world even if none names a path.
        self.world();
        for (index, command) in commands.iter().enumerate() {
            let origin = Origin {
                command: Some(self.effects.commands.len() + index),
                span: span(&command.span),
                is_transparent: command.nature == Nature::Transparent,
                ..origin
            };
            let risk = match command.nature {
                Nature::Transparent => Risk::Low,
                Nature::Program | Nature::Opaque => Risk::High,
                Nature::Critical => Risk::Critical,
            };
            self.push(EffectKind::Run, risk, origin);
            for access in &command.accesses {
                let is_operand = !access.redirect;
                let is_alternative = access.is_alternative || access.is_filter;
                self.access(access, Origin { is_operand, is_alternative, span: span(&access.span), ..origin });
            }
            // The rest of the line may then read and write anywhere.
            if command.backs_out_of.iter().any(|folder| self.world().may_be_link(folder)) {
                self.touch(AccessKind::Read, Place::default(), origin.alternative());
                self.touch(AccessKind::Mention, Place::default(), origin.alternative());
            }
            if self.naming == Naming::Kept {
                self.world().runs_in_workspace(command);
            }
        }
        self.effects.line_lengths.push(commands.len());
        if self.effects.commands.is_empty() {
            self.effects.commands = commands;
        } else {
            self.effects.commands.append(&mut commands);
        }
    }

    fn access(&mut self, access: &Access, origin: Origin) {
        match (access.kind, &access.target) {
            _ if self.is_overfull() => {}
            (AccessKind::Fetch, Target::Literal(url)) => self.fetch(Destination::of(url), origin),
            (AccessKind::Fetch, _) => self.fetch(Destination::Unknown, origin),
            (AccessKind::Mention, Target::Literal(word)) => self.mention(word, access, origin),
            _ => self.access_path(access, origin),
        }
    }

    /// A program may take a word for a URL or for a path, and may drop its `..` before the kernel sees them.
    fn mention(&mut self, word: &str, access: &Access, origin: Origin) {
        let is_url = match mentioned_url(word) {
            Some(Destination::Remote(address)) => {
                self.push(EffectKind::MentionUrl(address.into()), Risk::Low, origin);
                true
            }
            Some(Destination::File(path)) => {
                self.touch(AccessKind::Mention, self.world().locate(&path), origin);
                true
            }
            Some(Destination::Unknown) | None => false,
        };
        // As a path, a URL names something that exists only if it climbs back out.
        if is_url && !word.contains("/../") {
            return;
        }
        self.access_path(access, origin);
        let normalised = self.world().locate_normalised(word);
        if let Some(place) = normalised.filter(|place| !self.world().locate(word).has_names_of(place)) {
            self.touch(AccessKind::Mention, Place { recursive: access.recursive, ..place }, origin.alternative());
        }
    }

    fn access_path(&mut self, access: &Access, mut origin: Origin) {
        let Access { kind, recursive, is_filter, .. } = *access;
        let lookup = self.lookup_for(access);
        let places = self.world().targets(&access.target, lookup);
        if kind == AccessKind::Write && lookup != GlobLookup::Nothing {
            self.note_written(&access.target, &places);
        }
        for place in places {
            let onto_workspace = kind == AccessKind::Write && recursive && self.world().is_workspace(&place);
            let anything_in_it = onto_workspace.then(|| self.world().locate_glob_in(&place, "*"));
            self.touch(kind, Place { recursive, is_filter, ..place }, origin);
            // What is copied onto the workspace itself may land on any name there, `.git` among them.
            if let Some(place) = anything_in_it {
                self.touch(kind, Place { recursive, ..place }, origin.alternative());
            }
            origin.is_alternative = false;
        }
        if lookup == GlobLookup::Matches && kind != AccessKind::Delete && !self.written.is_empty() {
            for place in self.world().matches_among(&access.target, &self.written) {
                self.touch(kind, Place { recursive, ..place }, origin.alternative());
            }
        }
        // A link that an earlier command moves is not yet where the host could find it.
        let moved_links = access.moved_from.iter().filter(|source| self.world().may_be_link(source));
        if moved_links.count() > 0 {
            self.touch(kind, Place::default(), origin.alternative());
        }
    }

    /// `places` are all that the target could name. But a glob that has matches makes no new file.
    fn note_written(&mut self, target: &Target, places: &[Place]) {
        let files = match target {
            Target::Glob { .. } => &self.world().targets(target, GlobLookup::Matches),
            Target::Literal(_) | Target::Unknown => places,
        };
        self.written.extend(files.iter().filter_map(Place::resolved).cloned());
    }

    fn lookup_for(&self, access: &Access) -> GlobLookup {
        match access.kind {
            _ if access.is_filter || !access.may_be_link => GlobLookup::Nothing,
            // What the line has moved is not yet where the host could list it.
            _ if !access.moved_from.is_empty() || self.written.len() > MAX_WRITTEN => GlobLookup::LinksAndFolders,
            AccessKind::Write => GlobLookup::LinksAndFolders,
            // `rm -r *` empties a folder whatever is in it.
            AccessKind::Delete if access.recursive => GlobLookup::Links,
            _ => GlobLookup::Matches,
        }
    }
}

/// The URL in a word. After a `cd` the word comes joined to a directory, so the scheme may not lead.
fn mentioned_url(word: &str) -> Option<Destination> {
    let (before, _) = word.split_once("://")?;
    let scheme = before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?;
    Some(Destination::of(word.get(before.len() - scheme.len()..)?))
}
