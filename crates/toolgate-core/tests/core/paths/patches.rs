//! The files that a patch names.

use serde_json::json;

use crate::support::{Gate, layered};

fn verdicts(policy: &str, verdict: &str, patches: &[&str]) {
    let policy = format!("extends: trusted\ntools: {{ patch: {{ patches: text }} }}\n{policy}");
    for patch in patches {
        let answer = Gate::from(&layered(&[("p", &policy)])).call("patch", json!({ "text": patch }), json!({}));
        assert_eq!(answer["decision"], verdict, "{patch}\n{answer}");
    }
}

#[test]
fn a_patch_is_judged_with_and_without_its_first_segment() {
    let denied = [
        "--- x/db/a\n+++ y/db/a\n",
        "--- db/a\n+++ db/a\n",
        "--- db/a.orig\t2026-01-01\n+++ other\t2026-01-01\n",
        "--- old//db/a\n+++ new//db/a\n",
        "--- key 2026-01-01\n+++ key 2026-01-01\n",
        "--- a/db/a\n+++ db.txt\n",
        "  --- a/db/a\n  +++ b/db/a\n",
        "*** i/db/a\n--- w/db/a\n***************\n*** 1 ****\n--- 1 ----\n",
        "Index: db/a\n1d0\n< a\n",
        "diff --git i/db/a b w/db/a b\nnew mode 100755\n",
        "diff --git db/a src/long\n",
        "--- a/key 2026-01-01 00:00:00\n+++ b/key 2026-01-01 00:00:00\n",
        "--- a/the key 2026-01-01 00:00:00 +0000\n+++ b/the key 2026-01-01 00:00:00 +0000\n",
        "diff --git a/x b/the key\n",
        "--- db/a ----\n+++ x\n",
        "Index: db/a\n--- a/x\n+++ b/x\n",
        "diff --git i/my file w/my file\n",
    ];
    verdicts("deny: [write(db/**), write(./key), write(./the key), write(./my file)]", "deny", &denied);
    verdicts(
        "deny: [write(db/**)]",
        "ask",
        &["--- \"a/\\144b/a\"\n+++ \"b/\\144b/a\"\n", "diff --git a/x b/y\nrename to \"\\144b/a\"\n"],
    );
}

#[test]
fn the_prefixes_of_git_are_no_folders() {
    let quiet = [
        "diff --git a/src/x y b/src/x y\n--- a/src/x y\n+++ b/src/x y\n",
        "--- /dev/null\n+++ b/src/x\n",
        "--- /dev/null 1970-01-01\n+++ b/src/x 2026-01-01\n",
    ];
    verdicts("deny: [write(a/**), write(b/**), write(/dev/**)]", "allow", &quiet);
    verdicts("approval: { risk_threshold: medium }\nallow: [write(src/**)]", "allow", &quiet);
    verdicts("deny: [write(a/**)]", "deny", &["--- a/x\n+++ a/x\n"]);
    verdicts("deny: [write(./my)]", "allow", &["--- a/my file\t\n+++ b/my file\t\n"]);
}

#[test]
fn a_file_that_a_patch_moves_or_copies_is_read() {
    let moves = [
        "*** Update File: .env\n*** Move to: notes.txt\n",
        "diff --git a/.env b/notes.txt\nrename from .env\nrename to notes.txt\n",
        "diff --git a/x b/y\ncopy from .env\ncopy to notes.txt\n",
        "diff --git a/x b/y\nrename old .env\nrename new y\n",
        "diff --git a/.env b/y\ncopy from x\ncopy to y\n",
        "--- a/.env\n+++ b/y\n",
        "diff --git a/y b/y\n--- a/.env\nold mode 100644\nnew mode 100755\n+++ b/y\n",
    ];
    verdicts("deny: [read(.env)]", "deny", &moves);
    verdicts("deny: [read(.env)]", "allow", &["*** Update File: .env\n--- a comment in SQL\n+A=1\n"]);
    let in_place = ["--- a/.env\n+++ b/.env\n", "--- /dev/null\n+++ b/.env\n", "--- a/.env\n+++ /dev/null\n"];
    verdicts("deny: [read(.env), read(/dev/**)]", "allow", &in_place);
}

#[test]
fn any_header_that_a_tool_would_heed_counts_after_a_harmless_diff() {
    const HUNK: &str = "@@ -1 +1 @@\n-a\n+b\n";
    let seconds = [
        format!("+++ b/db/a\n{HUNK}"),
        format!("--- a/db/a\n{HUNK}"),
        format!("*** a/db/a\n{HUNK}"),
        format!("+++ b/db/a\n\n--- a/db/a\nsome words\n{HUNK}"),
        format!("--- a/db/a\n--- a/x\n+++ b/x\n{HUNK}"),
        format!("- --- a/db/a\n{HUNK}"),
        format!("Index:a/db/a\n{HUNK}"),
        "X--- a/db/a\nX+++ b/db/a\nX@@ -1 +1 @@\nX-a\nX+b\n".into(),
        "--- a/db/a\n***************\n*** 1 ****\n".into(),
        "--- a/db/a\n1c1\n< a\n---\n> b\n".into(),
        "--- a/db/a\na\nb\n.\n".into(),
        format!("Index: a/x\n1c1\n< a\n---\n> b\n@@ -0,0 +1 @@\n+++ b/db/a\n\n{HUNK}"),
        "diff --git a/x b/y\nrename old x\nrename new db/a\n".into(),
    ];
    for first in [HUNK, "@@ -1,3 +1,3 @@\n a\n\n-b\n\\ No newline at end of file\n+c\n"] {
        for second in &seconds {
            verdicts("deny: [write(db/**)]", "deny", &[&format!("--- a/ok\n+++ b/ok\n{first}{second}")]);
        }
    }
    for count in [2, 9] {
        let miscounted =
            format!("--- a/ok\n+++ b/ok\n@@ -1,{count} +1,{count} @@\n-a\n+b\n--- a/db/a\n+++ b/db/a\n{HUNK}");
        verdicts("deny: [write(db/**)]", "deny", &[&miscounted]);
    }
}

#[test]
fn a_header_that_tools_read_differently_is_unknown() {
    let crowded = format!("{}+++ b/x\n", "--- a/x\n".repeat(16));
    let unknown = [
        "--- a/key\rx\n+++ b/key\rx\n",
        "diff --git a/x b/y\nrename to key\x0cx\n",
        "diff --git a/x b/y\nrename to y\tx\n",
        "diff --git a/x b/x\ndiff --git a/key\tb/key\nnew mode 100755\n",
        &crowded,
    ];
    verdicts("deny: [write(./key)]", "ask", &unknown);
    verdicts(
        "deny: [write(./key)]",
        "allow",
        &["diff --git a/l b/l\nnew file mode 120000\n", "--- a/x\r\n+++ b/x\r\n"],
    );
}

#[test]
fn a_file_after_a_link_is_unknown_however_its_mode_is_written() {
    let after = |mode| format!("diff --git a/l b/l\n{mode}\n+++ b/l\n@@ -0,0 +1 @@\n+.\n--- a/l/key\n+++ b/l/key\n");
    for link in [
        "new file mode 120000",
        "new file mode 120777",
        "new file mode \t120000",
        "new file mode 0120000 and more",
        "new mode 120000",
        "deleted file mode 120000",
        "index 1a..2b 120644",
    ] {
        verdicts("deny: [write(./key)]", "ask", &[&after(link)]);
    }
    for file in ["new file mode 100644", "new mode 100755\r", "index 120000a..2b 100644", "index 120000..2b"] {
        verdicts("deny: [write(./key)]", "allow", &[&after(file)]);
    }
}

#[test]
fn what_a_hunk_holds_is_no_header() {
    let quiet = [
        "--- a/src/x\n+++ b/src/x\n@@ -1,4 +1,3 @@\n\n copy from /etc/a\n-a\n\\ No newline\n--- a comment\n+b\n@@ -9 +8 @@\n",
        "--- a/src/x\n+++ b/src/x\n@@ -1,3 +1,3 @@\n--- one\n--- two\n a\n+++ three\n+++ four\n",
        "*** src/x\n--- src/x\n***************\n*** 1,2 ****\n--- 1,2 ----\n***************\n*** 9 ****\n",
        "--- a/src/x\n+++ b/src/x\n@@ -1,4 +1,4 @@\n--- old\n+++ new\n *** Add File: z\n *** Note ***\n --- y\n",
        "*** Update File: src/x\n@@\n \tIndex: \"users\",\n--- seed\n 1, 2);\n rename to y\n*** End of File\n",
        "*** Update File: src/x\n@@\n--- the \"users\" table\n SELECT\n   a,\n   c1\n",
        "*** Begin Patch\n*** Update File: src/x\n@@ -1 +1 @@\n-a\n+b\n*** End Patch\n",
    ];
    verdicts("approval: { risk_threshold: medium }\nallow: [write(src/**), write(./x)]", "allow", &quiet);
}

#[test]
fn a_file_counts_once_however_many_headers_name_it() {
    let edited = "Index: x\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@\n-a\n+b\n";
    let renamed = "diff --git a/x b/y\nrename from x\nrename to y\n--- a/x\n+++ b/y\n";
    verdicts("limits: [{ match: write(**), max: 1 }]", "allow", &[edited]);
    verdicts("limits: [{ match: write(**), max: 1 }]", "deny", &[renamed, &format!("{edited}--- a/z\n+++ b/z\n")]);
    verdicts("limits: [{ match: write(**), max: 2 }]", "allow", &[renamed]);
}
