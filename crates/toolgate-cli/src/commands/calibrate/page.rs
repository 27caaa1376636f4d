//! The calibration as one HTML page, with no script and nothing to fetch. It holds figures and our own
//! words only: no text from a trace, so it can be shared.

use std::fmt::{self, Write};

use super::plot;
use super::view::{View, about};
use crate::table::Table;
use crate::traces::overview;

const STYLE: &str = include_str!("page.css");

pub fn write(html: &mut String, view: &View<'_>) -> fmt::Result {
    writeln!(
        html,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>toolgate calibration</title>
<style>{STYLE}</style>
<main>
<h1>What the safeguards would stop</h1>
<p class="muted">{}</p>"#,
        overview(view.report)
    )?;
    table(html, &view.totals())?;
    writeln!(html, "<p>{}</p>\n<div class=\"pair\">", view.remarks().join(" "))?;
    table(html, &view.summary())?;
    let yaml = view.yaml();
    if !yaml.is_empty() {
        write!(html, "<pre>{yaml}</pre>")?;
    }
    writeln!(html, "</div>")?;
    for curve in view.curves() {
        let setting = &curve.setting;
        writeln!(
            html,
            r#"<section id="{setting}"><h2><code>{setting}</code> <span class="muted">{}</span></h2>"#,
            about(curve)
        )?;
        writeln!(html, r#"<div class="pair">"#)?;
        plot::reached(html, view, curve)?;
        plot::stopped(html, view, curve)?;
        writeln!(html, "</div>\n<details><summary>Figures</summary>")?;
        table(html, &view.candidates(curve))?;
        writeln!(html, "</details></section>")?;
    }
    writeln!(html, "</main>\n</html>")
}

fn table(html: &mut String, Table { header, rows }: &Table) -> fmt::Result {
    let class = |title: &str| if title.starts_with('>') { r#" class="figure""# } else { "" };
    write!(html, r#"<div class="scroll" tabindex="0"><table><tr>"#)?;
    for title in header {
        let name = if title.is_empty() { "note" } else { title.trim_start_matches('>') };
        write!(html, "<th{}>{name}</th>", class(title))?;
    }
    for row in rows {
        write!(html, "\n<tr>")?;
        for (cell, title) in row.iter().zip(header) {
            write!(html, "<td{}>{cell}</td>", class(title))?;
        }
    }
    writeln!(html, "</table></div>")
}
