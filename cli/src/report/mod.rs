//! `jsontally report`: a JSON report as one self-contained page, or as Markdown.
//!
//! Everything in a report may come from an attacker's input, so escaping is the default in both
//! formats and a template has to ask for anything else.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use minijinja::{Environment, Value as Template, context};
use serde_json::{Value, json};

use crate::output::{self, Status, printable, shown};

/// Of the JSON that `check` writes and this module reads.
pub const FORMAT: u64 = 1;

pub const EXAMPLES: &str = "\
Examples:
  jsontally check --json > check.json
  jsontally report check.json --html check.html --markdown check.md";

#[derive(clap::Args)]
pub struct Args {
    /// The JSON report
    file: PathBuf,
    /// Write a self-contained page here
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write Markdown here; with neither option it goes to standard output
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Status> {
    let report = read(&args.file).with_context(|| {
        format!(
            "cannot read {} as a report in UTF-8 JSON",
            shown(&args.file)
        )
    })?;
    if let Some(path) = &args.html {
        write_html(report.clone(), path)?;
    }
    match (&args.markdown, &args.html) {
        (Some(path), _) => write(path, &markdown(report)?)?,
        (None, None) => output::stdout().write_all(markdown(report)?.as_bytes())?,
        (None, Some(_)) => {}
    }
    Ok(Status::Held)
}

fn read(path: &Path) -> Result<Value> {
    let text = fs::read_to_string(path)?;
    let report: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    ensure!(
        report["ladder"].is_array() || report["oracles"].is_array(),
        "it comes from neither `jsontally check --json` nor `cargo xtask verify`"
    );
    match &report["format"] {
        format if *format == FORMAT => Ok(report),
        other => {
            bail!("it has format {other}, and this version of jsontally reads format {FORMAT}")
        }
    }
}

pub fn write_html(report: Value, path: &Path) -> Result<()> {
    let mut templates = environment();
    templates.add_global(
        "style",
        Template::from_safe_string(include_str!("page.css").into()),
    );
    templates.add_global(
        "script",
        Template::from_safe_string(include_str!("page.js").into()),
    );
    write(
        path,
        &render(&templates, "page.html", include_str!("page.html"), report)?,
    )
}

fn markdown(report: Value) -> Result<String> {
    let mut templates = environment();
    templates.set_formatter(|out, _, value| {
        let text = value.to_string();
        Ok(out.write_str(&if value.is_safe() {
            text
        } else {
            markdown_text(&text)
        })?)
    });
    templates.add_filter("code", |value: Template| {
        Template::from_safe_string(markdown_code(&value.to_string()))
    });
    render(&templates, "report.md", include_str!("report.md"), report)
}

fn environment() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_keep_trailing_newline(true);
    // A rung that did not run leaves its part of a report out.
    templates.set_undefined_behavior(minijinja::UndefinedBehavior::Chainable);
    templates
}

fn render(templates: &Environment, name: &str, source: &str, report: Value) -> Result<String> {
    let report = match report.get("ladder") {
        Some(_) => report,
        None => {
            json!({"command": report["command"], "checks": [{"rung": "check", "report": report}]})
        }
    };
    let statuses = |list: &str, pointer: &'static str| {
        let items = report[list].as_array().into_iter().flatten();
        items.filter_map(move |item| item.pointer(pointer)?.as_str())
    };
    let all: Vec<_> = statuses("ladder", "/status")
        .chain(statuses("checks", "/report/status"))
        .collect();
    let status = match all.iter().find(|status| !["PASS", "SKIP"].contains(status)) {
        Some(failure) => failure,
        None if all.contains(&"PASS") => "PASS",
        None => "SKIP",
    };
    let skips = match report.pointer("/checks/0/report/skipped") {
        Some(Value::Array(oracles)) if report.get("ladder").is_none() => oracles.len(),
        _ => all.iter().filter(|&&status| status == "SKIP").count(),
    };
    let page = templates.render_named_str(
        name,
        source,
        context! { status, skips, ..Template::from_serialize(&report) },
    );
    page.context("the report lacks a field, or has one of the wrong type")
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", shown(path)))
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        escaped.extend("\\`*_[]<>|&~#$@".contains(character).then_some('\\'));
        escaped.push(character);
    }
    // GitHub makes links of these with no markup around them.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

/// A code span whose fence is longer than any run of backticks in it. Not for a table, which `|` ends.
fn markdown_code(text: &str) -> String {
    let text = printable(text);
    let longest_run = text.split(|character| character != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0) + 1);
    let pad = if fence.len() > 1 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}
