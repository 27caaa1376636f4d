//! Compressors and `zip`, which add a suffix to the names that they are given, or take one off.

use super::{CommandAnalyser, unknown};
use crate::AccessKind::{Delete, Write};
use crate::command::Depth;
use crate::path;
use crate::search::Search;
use crate::table::Role;
use crate::text::{self, Arg, STAR};

/// What gzip tries when the file that it should unpack does not exist.
const GZIP_SUFFIXES: [&str; 4] = [".gz", ".z", "-z", ".Z"];
/// What unpacking takes off a name. A tarball's short suffix becomes `.tar`.
const SUFFIXES: [&str; 12] = [".gz", "-gz", ".z", "-z", "_z", ".bz2", ".bz", ".xz", ".lzma", ".lz", ".zst", ".lz4"];
const TARBALL_SUFFIXES: [&str; 7] = [".tgz", ".taz", ".tbz2", ".tbz", ".txz", ".tlz", ".tzst"];

/// The suffix that a program of this family gives to what it packs.
fn own_suffix(program: &str) -> &'static str {
    match program {
        "bzip2" | "bunzip2" | "bzgrep" | "bzless" | "bzmore" => ".bz2",
        "xz" | "unxz" => ".xz",
        "lzma" | "unlzma" => ".lzma",
        "zstd" | "unzstd" => ".zst",
        "compress" => ".Z",
        _ => ".gz",
    }
}

/// `a` for `a.gz`, and `a.tar` for `a.tgz`.
fn unpacked(name: &str, chosen_suffix: Option<&str>) -> Option<String> {
    let lower = name.to_ascii_lowercase();
    let stem = |suffix: &str| name.get(..lower.strip_suffix(&suffix.to_ascii_lowercase())?.len());
    if let Some(stem) = chosen_suffix.into_iter().chain(SUFFIXES).find_map(stem) {
        return Some(stem.to_owned());
    }
    TARBALL_SUFFIXES.into_iter().find_map(stem).map(|stem| format!("{stem}.tar"))
}

impl CommandAnalyser<'_, '_> {
    #[inline(never)]
    pub(super) fn compress(&mut self) {
        self.by_roles();
        let call = self.call;
        let program = &*call.program;
        let packs = !call.has("-d") && !call.has("-t") && !call.has("-l") && self.leaf.operands == [Role::Edit];
        let packs = packs && !program.has_text("un");
        let chosen_suffix = call.value("-S").map(|suffix| &*suffix.text);
        for operand in call.operands.iter().filter(|operand| operand.roles.has_any(&[Role::Read, Role::Edit])) {
            let file = &operand.arg;
            let replaces = operand.roles.has(Role::Edit) && !call.has_role(Role::Query) && !call.has("-o");
            if file.is("-") || path::is_stream(&file.text) {
                continue;
            }
            if !packs {
                self.unpack(file, chosen_suffix, if replaces { Role::Edit } else { Role::Read });
            } else if replaces {
                let suffix = chosen_suffix.unwrap_or(own_suffix(program));
                self.touch(Write, &file.with(&format!("{}{suffix}", file.text)));
            }
        }
    }

    fn unpack(&mut self, file: &Arg, chosen_suffix: Option<&str>, role: Role) {
        let replaces = role == Role::Edit;
        let own = own_suffix(&self.call.program);
        // The archive itself says what the file is called.
        if replaces && self.call.has("-N") {
            self.touch(Write, &unknown(file));
        }
        match unpacked(&file.text, chosen_suffix) {
            Some(name) if replaces => self.touch(Write, &file.with(&name)),
            // `zdiff a.gz` compares it with `a`.
            Some(name) if matches!(&*self.call.program, "zdiff" | "zcmp") => self.read(&file.with(&name)),
            Some(_) => {}
            None if text::has_wildcard(text::base_name(&file.text)) => {
                if replaces {
                    let dot = if text::base_name(&file.text).starts_with('.') { "." } else { "" };
                    let beside = path::join(path::parent(&file.text), &format!("{dot}{STAR}"));
                    self.touch(Write, &file.with(&beside));
                }
            }
            None => {
                let tried = if own == ".gz" { &GZIP_SUFFIXES[..] } else { &[own] };
                for suffix in tried.iter().copied().chain(chosen_suffix) {
                    let packed = file.with(&format!("{}{suffix}", file.text));
                    self.read(&packed);
                    if replaces {
                        self.touch(Delete, &packed);
                    }
                }
                // bzip2 unpacks a file with no known suffix all the same.
                if replaces && own == ".bz2" {
                    self.touch(Write, &file.with(&format!("{}.out", file.text)));
                }
            }
        }
    }

    /// `zip a b` writes `a.zip`, and `unzip a` reads it.
    #[inline(never)]
    pub(super) fn zip(&mut self) {
        self.by_roles();
        let call = self.call;
        let Some(archive) = call.args().next().filter(|archive| !archive.is("-")) else { return };
        let suffixed = archive.with(&format!("{}.zip", archive.text));
        if &*call.program == "zip" {
            if !text::base_name(&archive.text).has_byte(b'.') {
                self.touch(Write, &suffixed);
            }
            if call.has("-m") {
                for file in call.args().skip(1) {
                    self.touch_to_depth(Delete, file, self.depth());
                }
            }
            return;
        }
        if !archive.text.ends_with(".zip") {
            self.read(&suffixed);
        }
        // It fills the folder as a copy would. `-d .` says no more of which files than no flag does.
        if let Some(folder) = call.value("-d").filter(|folder| !folder.is(".") && !folder.is("./")) {
            self.touch_to_depth(Write, folder, Depth::Recursive);
        }
    }
}
